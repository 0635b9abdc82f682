//! Ten kernels from imaging, scientific computing and machine learning.

mod imaging;
mod learning;
mod science;

cases! {
    imaging::colour_cube,
    imaging::paeth_filter,
    imaging::track_features,
    imaging::gaussian_difference,
    science::lorenz_ensemble,
    science::ray_integrals,
    science::visibilities,
    learning::focal_loss,
    learning::distillation_loss,
    learning::ball_query,
}
