//! Loads and stores at a known address for each lane, as few wide accesses and some shuffles.
//!
//! Each 16-byte segment of a vector is served on its own, as shuffles within segments are the cheap
//! ones. A load may read the bytes between two that are wanted. A store touches only its own.

use std::collections::BTreeMap;
use std::ops::Range;

use asc_ir::Ty;

use super::elem_of;
use super::shuffles::{Source, pick_bytes};
use crate::lanes::{Address, Builder, Calc, Inst, Part, Reg, SEGMENT_BYTES, Shift, Storage, Type};

const SEGMENT: i32 = SEGMENT_BYTES as i32;

/// The address of each lane of one register, or `None` for a lane that is off.
pub type Lanes = [Option<Address>];

fn origin(address: Address) -> Address {
    Address {
        offset: 0,
        ..address
    }
}

/// The bytes, from the origin of `near`, from the first that these lanes access to the last.
fn extent(lanes: &Lanes, near: Address, members: &Range<i32>) -> Range<i32> {
    let offsets = lanes
        .iter()
        .flatten()
        .filter(|lane| origin(**lane) == origin(near))
        .map(|lane| lane.offset);
    let (low, high) = offsets.fold((near.offset, near.offset), |(low, high), at| {
        (low.min(at), high.max(at))
    });
    low + members.start..high + members.end
}

/// The loads of one register's lanes.
pub struct Loads<'a> {
    pub lanes: &'a Lanes,
    /// Lanes that are sure to be accessed too, these among them.
    pub gang: &'a Lanes,
    /// The offset and type of each load. They have one size.
    pub members: &'a [(i32, Ty)],
}

impl Loads<'_> {
    fn bytes(&self) -> i32 {
        self.members[0].1.bytes() as i32
    }

    /// The starts of the windows of `width` bytes that cover a segment's lanes, if such can be read.
    fn cover(&self, segment: &Lanes, width: i32) -> Option<Vec<Address>> {
        let mut offsets = Vec::from_iter(self.members.iter().map(|member| member.0));
        offsets.sort_unstable();
        let members = offsets[0]..offsets[offsets.len() - 1] + self.bytes();
        let mut wanted = Vec::from_iter(
            segment
                .iter()
                .flatten()
                .flat_map(|lane| offsets.iter().map(|&offset| lane.plus(offset))),
        );
        wanted.sort_by_key(|at| {
            (
                segment
                    .iter()
                    .position(|lane| lane.map(origin) == Some(origin(*at))),
                at.offset,
            )
        });
        let mut windows = Vec::<Address>::new();
        for at in wanted {
            if windows
                .last()
                .is_none_or(|&window| self.place_in(window, width, at).is_none())
            {
                let lane = segment
                    .iter()
                    .flatten()
                    .find(|lane| origin(**lane) == origin(at))?;
                let extents = [segment, self.gang].map(|lanes| extent(lanes, *lane, &members));
                let readable = extents
                    .into_iter()
                    .find(|extent| extent.len() as i32 >= width)?;
                windows.push(Address {
                    offset: at.offset.min(readable.end - width),
                    ..at
                });
            }
        }
        Some(windows)
    }

    fn place_in(&self, window: Address, width: i32, at: Address) -> Option<i32> {
        let place = at.offset - window.offset;
        (origin(window) == origin(at) && (0..=width - self.bytes()).contains(&place))
            .then_some(place)
    }

    /// A register for each member.
    pub fn emit(&self, b: &mut Builder) -> Vec<Reg> {
        let lane_bytes = elem_of(self.members[0].1).bytes() as i32;
        let segments = Vec::from_iter(self.lanes.chunks((SEGMENT / lane_bytes) as usize));
        let widths = [1, 2, 4, 8, SEGMENT]
            .into_iter()
            .filter(|&width| width >= self.bytes());
        let covers = widths.filter_map(|width| {
            let windows: Vec<Vec<Address>> = segments
                .iter()
                .map(|segment| self.cover(segment, width))
                .collect::<Option<_>>()?;
            Some((width, windows))
        });
        let (width, windows) = covers
            .min_by_key(|(_, windows)| windows.iter().map(Vec::len).sum::<usize>())
            .expect("each element is a window of its own");
        let (pitch, most) = (
            width.max(4),
            windows.iter().map(Vec::len).max().unwrap_or(0),
        );
        let per_vector = (SEGMENT / pitch) as usize;
        let vectors = Vec::from_iter((0..most).step_by(per_vector).map(|first| {
            let parts = (0..).zip(&windows).flat_map(|(segment, windows)| {
                let own = windows.iter().skip(first).take(per_vector);
                (0..)
                    .zip(own)
                    .map(move |(slot, &at)| (segment * SEGMENT + slot * pitch, at))
            });
            assemble(b, width, &Vec::from_iter(parts))
        }));

        let member = |&(offset, ty): &(i32, Ty)| {
            let mut sources: Vec<Source> = vec![None; self.lanes.len() * lane_bytes as usize];
            // A signed value goes to the top of its lane, to be shifted down.
            let spare = if ty.is_signed() {
                lane_bytes - self.bytes()
            } else {
                0
            };
            for (lane, at) in (0..)
                .zip(self.lanes)
                .filter_map(|(lane, at)| Some((lane, at.as_ref()?.plus(offset))))
            {
                let to = lane * lane_bytes;
                let mut own = windows[(to / SEGMENT) as usize].iter().enumerate();
                let (slot, place) = own
                    .find_map(|(slot, &window)| Some((slot, self.place_in(window, width, at)?)))
                    .expect("the windows cover it");
                let (vector, is_repeated) = vectors[slot / per_vector];
                let start = if is_repeated {
                    to % SEGMENT / pitch
                } else {
                    (slot % per_vector) as i32
                } * pitch;
                for byte in 0..self.bytes() {
                    sources[(to + spare + byte) as usize] =
                        Some((vector, (start + place + byte) as u8));
                }
            }
            let picked = pick_bytes(b, &sources);
            let extended = b.shift_imm(Shift::RightSigned, picked, 8 * spare as u32);
            b.bitcast(elem_of(ty), extended)
        };
        self.members.iter().map(member).collect()
    }
}

/// A vector with `width` bytes from each address at its place, and whether they are one part repeated.
fn assemble(b: &mut Builder, width: i32, parts: &[(i32, Address)]) -> (Reg, bool) {
    let (first, vector_bytes) = (parts[0].1, 4 * b.features().lanes as i32);
    let is_whole = parts.len() as i32 * width == vector_bytes;
    if is_whole && parts.iter().all(|&(place, at)| at == first.plus(place)) {
        return (b.load(Type::MASK, Storage::Whole, first), false);
    }
    let bytes = width as u8;
    let repeated = b.def(Type::MASK, Calc::LoadRepeated(bytes, first));
    let others = parts.iter().filter(|part| part.1 != first);
    let vector = others.fold(repeated, |vector, &(place, at)| {
        b.def(
            Type::MASK,
            Calc::LoadPart(
                vector,
                Part {
                    first: place as u8,
                    bytes,
                },
                at,
            ),
        )
    });
    (vector, vector == repeated)
}

/// Stores each member's register of `bytes`-byte elements at its offset from each lane's address.
pub fn store(b: &mut Builder, lanes: &Lanes, bytes: i32, members: &[(i32, Reg)]) {
    let lane_bytes = b.ty(members[0].1).elem.bytes() as i32;
    // For each segment: the parts that need a shuffle first, and where they go.
    let mut loose: Vec<Vec<(Address, Vec<Source>)>> = Vec::new();
    for (segment, lanes) in (0..).zip(lanes.chunks((SEGMENT / lane_bytes) as usize)) {
        let mut parts = parts_of(lanes, bytes, lane_bytes, members);
        parts.retain(|(at, sources)| {
            let (vector, first) = sources[0].expect("each byte of a part has a source");
            let size = sources.len() as u8;
            let is_in_place = first % size == 0
                && sources
                    .iter()
                    .zip(first..)
                    .all(|(&source, place)| source == Some((vector, place)));
            let is_in_place = is_in_place && size < SEGMENT as u8;
            if is_in_place {
                let part = Part {
                    first: segment * SEGMENT as u8 + first,
                    bytes: size,
                };
                b.push(Inst::StorePart(*at, vector, part));
            }
            !is_in_place
        });
        parts.sort_by_key(|part| std::cmp::Reverse(part.1.len()));
        loose.push(parts);
    }
    while loose.iter().any(|parts| !parts.is_empty()) {
        let (mut sources, mut stores) = (Vec::new(), Vec::new());
        for parts in &mut loose {
            let end = sources.len() + SEGMENT_BYTES;
            while sources.len() < end && !parts.is_empty() {
                let (at, bytes) = parts.remove(0);
                stores.push((
                    at,
                    Part {
                        first: sources.len() as u8,
                        bytes: bytes.len() as u8,
                    },
                ));
                sources.extend(bytes);
            }
            sources.resize(end, None);
        }
        let (vector, start) = (pick_bytes(b, &sources), stores[0].0);
        let stored: usize = stores.iter().map(|store| usize::from(store.1.bytes)).sum();
        if stored == sources.len()
            && stores
                .iter()
                .all(|&(at, part)| at == start.plus(part.first.into()))
        {
            b.store(Storage::Whole, start, vector);
        } else {
            stores
                .into_iter()
                .for_each(|(at, part)| b.push(Inst::StorePart(at, vector, part)));
        }
    }
}

/// The bytes that a segment's lanes store, in runs whose lengths are powers of two.
fn parts_of(
    lanes: &Lanes,
    bytes: i32,
    lane_bytes: i32,
    members: &[(i32, Reg)],
) -> Vec<(Address, Vec<Source>)> {
    let mut written = BTreeMap::new();
    for (lane, at) in (0..)
        .zip(lanes)
        .filter_map(|(lane, at)| Some((lane, (*at)?)))
    {
        let run = lanes
            .iter()
            .position(|other| other.map(origin) == Some(origin(at)));
        for &(offset, vector) in members {
            for byte in 0..bytes {
                let to = at.plus(offset + byte);
                written.insert(
                    (run, to.offset),
                    (to, Some((vector, (lane * lane_bytes + byte) as u8))),
                );
            }
        }
    }
    let (written, mut parts) = (Vec::from_iter(written.into_values()), Vec::new());
    for mut run in written.chunk_by(|a, b| a.0.plus(1) == b.0) {
        while !run.is_empty() {
            let part;
            (part, run) = run.split_at(SEGMENT_BYTES.min(1 << run.len().ilog2()));
            parts.push((part[0].0, part.iter().map(|byte| byte.1).collect()));
        }
    }
    parts
}
