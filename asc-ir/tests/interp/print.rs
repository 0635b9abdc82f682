use crate::*;

#[test]
fn a_kernel_prints_as_nested_statements() {
    let kernel = simt(4, |b, t| {
        let tile = b.allocate(Space::Shared, 16, 4);
        b.at(line(2));
        let few = t.below(b, 2);
        let half = b.f32(0.5);
        b.if_else(few, |b| b.store(tile, half), |b| b.push(Op::Break(t.exit)));
        b.repeat(|b, label| b.break_if(few, label));
    });
    let expected = "\
simt kernel test {  // kernel.rs:1
  param 0: writable [8 bytes]
  param 1: u64
  mem0: shared, 16 bytes, align 4
  v0: ptr = param 0
  v1: u64 = param 1
  label0: threads.simt(max 4) 4_u32, 1_u32, 1_u32 {
    v2: u32 = thread_idx.x
    v3: ptr = address mem0
    v5: bool = lt v2, 2_u32  // kernel.rs:2
    if v5 {
      store v3, 0.5_f32
    } else {
      break label0
    }
    label1: loop {
      if v5 {
        break label1
      }
    }
  }
}
";
    assert_eq!(kernel.to_string(), expected);
}
