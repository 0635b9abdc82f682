//! Ten kernels from imaging, scientific computing and machine learning.

mod imaging;
mod learning;
mod science;

cases! {
    imaging::rgb_to_lab,
    imaging::skeleton_step,
    imaging::brief_descriptors,
    science::black_scholes,
    science::upwind_advection,
    science::ntt512,
    science::incomplete_gamma,
    learning::add_layer_norm,
    learning::col2im,
    learning::expert_product,
}
