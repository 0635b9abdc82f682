//! One launch: on the plain twin, and then on each engine with buffers of each length.

use std::ops::Range;

use asc_ir::FaultKind;
use fastrand::Rng;

use crate::engine::Engine;
use crate::guarded::Guarded;
use crate::launch::Launch;
use crate::plain::{self, Buffers, Stop, Trace};
use crate::{Scalar, Slices, Twins};

/// Where a buffer lies, in elements.
#[derive(Clone, Debug)]
struct Placing {
    len: usize,
    /// The element that starts a page.
    pivot: usize,
    writable: Range<usize>,
}

#[derive(Clone, Copy, Debug)]
enum Expected {
    Results,
    OutOfBounds,
    AnyFault,
}

/// Tells how the launch went, or panics if an engine differs from plain Rust.
pub fn run(twins: &Twins, launch: &Launch, engines: &[Engine], rng: &mut Rng) -> &'static str {
    let buffers = Buffers::new(twins.buffers, rng);
    let outcome = plain::run(launch, || (twins.plain)(&buffers, launch.sizes));
    let traces = buffers.finish();
    let check = |engines: &[Engine], placings: Vec<Placing>, expected| {
        for engine in engines {
            let lengths = Vec::from_iter(placings.iter().map(|placing| placing.len));
            let (seed, name) = (twins.seed, &engine.name);
            println!("{seed}: {launch:?} with lengths {lengths:?} on {name}");
            attempt(twins, launch, engine, &traces, &placings, expected);
        }
    };
    let mut fitted = Vec::from_iter(traces.iter().map(|trace| Placing {
        len: trace.reach,
        pivot: if rng.u8(..3) == 0 { 0 } else { trace.reach },
        writable: trace.written.clone(),
    }));
    match outcome {
        Ok(()) => check(engines, fitted.clone(), Expected::Results),
        Err(Stop::Race) => return "raced",
        Err(Stop::Fault) => {
            // Threads that the plain twin never got to may write anywhere.
            fitted
                .iter_mut()
                .for_each(|placing| placing.writable = 0..placing.len);
            check(engines, fitted, Expected::AnyFault);
            return "faulted";
        }
    }
    let roomy = traces.iter().map(|trace| Placing {
        len: trace.reach + rng.usize(..=Trace::SPARE),
        pivot: if rng.u8(..3) == 0 {
            trace.written.start
        } else {
            trace.written.end
        },
        writable: trace.written.clone(),
    });
    // The checker is the first engine and much the slowest, and one length of each sort tries it.
    check(&engines[1..], roomy.collect(), Expected::Results);
    let mut used = Vec::from_iter((0..traces.len()).filter(|&buffer| traces[buffer].reach > 0));
    rng.shuffle(&mut used);
    for (count, &buffer) in used.iter().take(3).enumerate() {
        let (mut short, len) = (fitted.clone(), traces[buffer].reach - 1);
        short[buffer] = Placing {
            len,
            pivot: len,
            writable: 0..len,
        };
        check(&engines[count.min(1)..], short, Expected::OutOfBounds);
    }
    "agreed"
}

fn attempt(
    twins: &Twins,
    launch: &Launch,
    engine: &Engine,
    traces: &[Trace],
    placings: &[Placing],
    expected: Expected,
) {
    let place = |(trace, placing): (&Trace, &Placing)| {
        let bytes = |elements: usize| elements * trace.element_bytes;
        let writable = bytes(placing.writable.start)..bytes(placing.writable.end);
        Guarded::new(
            &trace.before[..bytes(placing.len)],
            bytes(placing.pivot),
            writable,
        )
    };
    let mut buffers = Vec::from_iter(traces.iter().zip(placings).map(place));
    let mut slices = Slices(buffers.iter_mut().map(Guarded::bytes).collect());
    let words = (twins.kernel)(&mut slices, launch.sizes).words;
    // SAFETY: the words are this kernel's, and `buffers` outlives the call.
    let outcome = unsafe { engine.run(&words, launch.grid) };
    for (number, buffer) in buffers.iter().enumerate() {
        assert!(buffer.is_untouched_outside(), "it wrote outside b{number}");
    }
    match (expected, outcome) {
        (Expected::AnyFault, Err(_)) => {}
        (Expected::OutOfBounds, Err(fault)) if fault.kind == FaultKind::OutOfBounds => {}
        (Expected::Results, Ok(())) => {
            for (number, buffer) in buffers.iter_mut().enumerate() {
                compare(
                    number,
                    twins.buffers[number],
                    buffer.bytes(),
                    &traces[number].after,
                );
            }
        }
        (_, outcome) => panic!("expected {expected:?}, but it gave {outcome:?}"),
    }
}

fn compare(buffer: usize, fields: &[Scalar], found: &[u8], expected: &[u8]) {
    if expected.starts_with(found) {
        return;
    }
    let mut start = 0;
    for (at, field) in fields.iter().cycle().enumerate() {
        let bytes = start..start + field.bytes();
        let Some(found) = found.get(bytes.clone()) else {
            return;
        };
        let (expected, element, part) = (&expected[bytes], at / fields.len(), at % fields.len());
        assert!(
            field.same(found, expected),
            "field {part} of b{buffer}[{element}] has the bytes {found:x?}, not {expected:x?}"
        );
        start += field.bytes();
    }
}
