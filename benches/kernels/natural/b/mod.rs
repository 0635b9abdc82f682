//! Ten kernels from imaging, simulation and machine learning.

mod imaging;
mod learning;
mod science;

cases! {
    imaging::sobel,
    imaging::yuyv_to_rgb,
    imaging::hwc_to_chw,
    science::complex_product,
    science::nbody,
    science::hotspot,
    science::bitonic_sort,
    learning::nearest_centre,
    learning::warp_softmax,
    learning::max_pool,
}
