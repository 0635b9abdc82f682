use asc_vf::prelude::*;

#[derive(Clone, Copy, KernelType)]
struct Fixed(i32);

impl From<u8> for Fixed {
    fn from(whole: u8) -> Fixed {
        Fixed(whole.into())
    }
}

#[callee]
fn by_method(whole: u8) -> Fixed {
    whole.into()
}

#[callee]
fn by_question_mark(x: Result<u32, u8>) -> Result<u32, Fixed> {
    Ok(x? + 1)
}

#[callee]
fn lossy(count: u32) -> f32 {
    count.into()
}

fn main() {}
