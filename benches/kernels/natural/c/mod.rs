//! Ten kernels from imaging, simulation and machine learning.

mod imaging;
mod learning;
mod science;

cases! {
    imaging::bilinear_resize,
    imaging::row_filter,
    imaging::tone_curve,
    science::pathfinder,
    science::lattice_stream,
    science::walsh_transform,
    science::ell_product,
    learning::rotary_embedding,
    learning::token_embedding,
    learning::byte_matrix_product,
}
