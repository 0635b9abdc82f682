//! Ten kernels from imaging, sound, simulation and machine learning.

mod learning;
mod media;
mod science;

cases! {
    media::stereo_mix,
    media::median_filter,
    media::mirror,
    science::jacobi,
    science::alignment,
    science::lennard_jones,
    science::double_matrix_product,
    learning::split_heads,
    learning::adamw,
    learning::group_quantize,
}
