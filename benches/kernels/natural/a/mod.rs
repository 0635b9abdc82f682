//! A kernel or two for each class of code that a vectoriser finds hard.

mod cooperative;
mod indexing;
mod layouts;

cases! {
    layouts::rgb_to_grey,
    layouts::rgba_blend,
    layouts::float4_axpy,
    layouts::particles,
    indexing::stencil7,
    indexing::conv5x5,
    indexing::div_mod,
    indexing::binary_search,
    indexing::csr_spmv,
    cooperative::fft512,
    cooperative::scan,
    cooperative::int8_gemv,
    cooperative::tile16_scale,
    cooperative::sgemm,
}
