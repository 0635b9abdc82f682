//! Ten kernels from imaging, physics, finance and machine learning.

mod imaging;
mod learning;
mod science;

cases! {
    imaging::bayer_binning,
    imaging::dilate,
    imaging::disparity,
    imaging::block_dct,
    science::electric_field,
    science::binomial_options,
    science::link_product,
    learning::rms_norm,
    learning::im2col,
    learning::nibble_dequantize,
}
