//! Ten kernels from media, parallel algorithms and machine learning.

mod algorithms;
mod learning;
mod media;

cases! {
    media::quarter_turn,
    media::haar_wavelet,
    media::base64,
    algorithms::tree_scan,
    algorithms::tridiagonal,
    algorithms::hash_lookup,
    learning::pairwise_distances,
    learning::depthwise_conv,
    learning::upsample,
    learning::row_argmax,
}
