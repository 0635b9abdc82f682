//! Ten kernels from imaging, scientific computing and machine learning.

mod imaging;
mod learning;
mod science;

cases! {
    imaging::depth_to_points,
    imaging::hot_pixels,
    imaging::path_costs,
    science::elastic_stress,
    science::deposit_charge,
    science::cluster_roots,
    learning::q8_matvec,
    learning::conv3d,
    learning::grid_sample,
    learning::nearest_three,
}
