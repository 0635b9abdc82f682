//! Puts a vector together from the lanes or bytes of others.

use smallvec::SmallVec;

use crate::lanes::{Binary, Builder, Calc, Elem, Reg, SEGMENT_BYTES, Shift, Type};

/// The most moves that a byte is followed back through.
const MOST_MOVES: u32 = 12;

/// Where a byte comes from: a vector, and a place in the same segment of it.
pub type Source = Option<(Reg, u8)>;

/// A register whose lane `i` is lane `sources[i]` of `pieces`, counted across them all.
pub fn pick_lanes(b: &mut Builder, pieces: &[Reg], sources: &[usize]) -> Reg {
    let lanes = sources.len();
    let sources = sources
        .iter()
        .map(|source| Some((pieces[source / lanes], (source % lanes) as u8)));
    permute_each(b, &Vec::from_iter(sources))
}

fn vectors_of(sources: &[Source]) -> SmallVec<[Reg; 4]> {
    let mut vectors = SmallVec::new();
    for &(vector, _) in sources.iter().flatten() {
        if !vectors.contains(&vector) {
            vectors.push(vector);
        }
    }
    vectors
}

/// Brings each vector's 32-bit lanes into place, and blends them.
fn permute_each(b: &mut Builder, lanes: &[Source]) -> Reg {
    let mut merged = None;
    for vector in vectors_of(lanes) {
        let own = |source: &Source| {
            source
                .filter(|source| source.0 == vector)
                .map(|source| source.1)
        };
        // The lanes that come from elsewhere complete a rotation, which the next register may share.
        // Otherwise they stay put, which often leaves a cheaper permutation.
        let count = lanes.len() as u8;
        let mut turns = (0..)
            .zip(lanes)
            .filter_map(|(lane, source)| Some((own(source)? + count - lane) % count));
        let turn = turns
            .next()
            .filter(|&turn| turns.all(|other| other == turn))
            .unwrap_or(0);
        let indices = (0..)
            .zip(lanes)
            .map(|(lane, source)| own(source).unwrap_or((lane + turn) % count));
        let part = b.def(b.ty(vector), Calc::Permute(vector, indices.collect()));
        let taken = b.table(
            Elem::I32,
            lanes
                .iter()
                .map(|source| own(source).map_or(0, |_| u64::MAX)),
        );
        merged = Some(merged.map_or(part, |others| b.select(taken, part, others)));
    }
    merged.expect("some lane has a source")
}

/// Where a byte of this segment came from before its last move, if it was moved.
/// `may_part` also follows it to one of the two vectors of a shuffle.
fn step_back(b: &Builder, source: Source, segment: usize, may_part: bool) -> Source {
    let (vector, at) = source?;
    let (word, byte) = (segment * SEGMENT_BYTES / 4 + usize::from(at / 4), at % 4);
    match b.calc_of(vector) {
        Some(&Calc::Binary(Binary::PickBytes, from, indices)) => {
            let Some(index) = b
                .constant_lane(indices, word)
                .map(|word| word >> (8 * byte) & 0xFF)
            else {
                return source;
            };
            (index != 0x80).then_some((from, index as u8))
        }
        Some(&Calc::Shuffle(first, second, lanes)) if may_part => {
            let lane = lanes[usize::from(at / 4)];
            Some((if lane < 4 { first } else { second }, lane % 4 * 4 + byte))
        }
        Some(&Calc::Shift(op, from, by))
            if let Some(by @ (8 | 16 | 24)) =
                b.program.splat_constant(by).filter(|_| !b.ty(by).vector)
                && b.ty(from).elem == Elem::I32 =>
        {
            let moved = if op == Shift::Left {
                byte.wrapping_sub(by as u8 / 8)
            } else {
                byte + by as u8 / 8
            };
            if moved >= 4 && op == Shift::RightSigned {
                return source;
            }
            (moved < 4).then(|| (from, at - byte + moved))
        }
        Some(&Calc::Binary(Binary::And, from, kept)) if b.ty(from).elem == Elem::I32 => match b
            .constant_lane(kept, word)
            .map(|bits| bits >> (8 * byte) & 0xFF)
        {
            Some(0) => None,
            Some(0xFF) => Some((from, at)),
            _ => source,
        },
        _ => source,
    }
}

/// The same through the last few moves, so that they become one.
fn trace(b: &Builder, mut source: Source, segment: usize, may_part: bool) -> Source {
    for _ in 0..MOST_MOVES {
        match step_back(b, source, segment, may_part) {
            earlier if earlier == source => break,
            earlier => source = earlier,
        }
    }
    source
}

/// An `I32` vector of these bytes. One without a source is zero if its 32-bit lane has any that do.
pub fn pick_bytes(b: &mut Builder, bytes: &[Source]) -> Reg {
    let direct = Vec::from_iter(
        bytes
            .iter()
            .map(|source| source.map(|(vector, at)| (b.bitcast(Elem::I32, vector), at))),
    );
    let traced = [true, false].map(|may_part| {
        let sources = direct.iter().enumerate();
        Vec::from_iter(sources.map(|(at, source)| trace(b, *source, at / SEGMENT_BYTES, may_part)))
    });
    let is_wanted = |word: &[Source]| word.iter().any(Option::is_some);
    // A lane that turns out to be all zeros must not pass for one that nobody wants.
    let keeps_lanes = |bytes: &&Vec<Source>| {
        bytes
            .chunks(4)
            .map(is_wanted)
            .eq(direct.chunks(4).map(is_wanted))
    };
    let shortest = traced
        .iter()
        .filter(keeps_lanes)
        .chain([&direct])
        .min_by_key(|bytes| vectors_of(bytes).len());
    let bytes = shortest.unwrap_or(&direct);

    let whole_word = |word: &[Source]| {
        let follows = |(source, step): (&Source, u8)| {
            *source == word[0].map(|(vector, at)| (vector, at / 4 * 4 + step))
        };
        word.iter()
            .zip(0..)
            .all(follows)
            .then(|| word[0].map(|(vector, at)| (vector, at / 4)))
    };
    match bytes
        .chunks(4)
        .map(whole_word)
        .collect::<Option<Vec<Source>>>()
    {
        _ if bytes.iter().all(Option::is_none) => b.constant(Type::MASK, 0),
        Some(words) => pick_words(b, &words),
        None => {
            let parts = vectors_of(bytes).into_iter().map(|vector| {
                let index = |source: &Source| {
                    source
                        .filter(|source| source.0 == vector)
                        .map_or(0x80, |source| source.1)
                };
                let word = |word: &[Source]| {
                    word.iter()
                        .rfold(0, |bits, source| bits << 8 | u64::from(index(source)))
                };
                let indices = b.table(Elem::I32, bytes.chunks(4).map(word));
                b.binary(Binary::PickBytes, vector, indices)
            });
            let parts = Vec::from_iter(parts);
            parts[1..]
                .iter()
                .fold(parts[0], |all, &part| b.or(all, part))
        }
    }
}

/// The same for whole words. Its steps come out alike for the fields of one struct, and are shared.
fn pick_words(b: &mut Builder, words: &[Source]) -> Reg {
    const WORDS: usize = SEGMENT_BYTES / 4;
    let first: [Source; WORDS] =
        std::array::from_fn(|at| words.iter().skip(at).step_by(WORDS).find_map(|word| *word));
    let repeats = words
        .iter()
        .enumerate()
        .all(|(at, word)| word.is_none() || *word == first[at % WORDS]);
    let stay_put = (0..)
        .zip(first)
        .all(|(at, word)| word.is_none_or(|word| word.1 == at));
    if !repeats || stay_put || vectors_of(words).len() == 1 {
        let in_vector = |(at, word): (usize, &Source)| {
            word.map(|(vector, from)| (vector, from + (at / WORDS * WORDS) as u8))
        };
        return permute_each(b, &Vec::from_iter(words.iter().enumerate().map(in_vector)));
    }
    let any = first
        .iter()
        .find_map(|word| *word)
        .expect("some word has a source");
    let [w, x, y, z] = std::array::from_fn(|at| first[at].or(first[at ^ 1]).unwrap_or(any));
    let mut shuffle = |a, b_, lanes| b.def(Type::MASK, Calc::Shuffle(a, b_, lanes));
    if w.1 % 2 == 0 && (x.1, y, z) == (w.1, (w.0, w.1 + 1), (x.0, w.1 + 1)) {
        return shuffle(w.0, x.0, [w.1, w.1 + 4, w.1 + 1, w.1 + 5]);
    }
    let [low, high] = [(w, x), (y, z)].map(|((p, i), (q, j))| match p == q {
        true => (p, [i, j]),
        false => (
            shuffle(p, q, [i & 2, i | 1, 4 + (j & 2), 4 + (j | 1)]),
            [i & 1, 2 + (j & 1)],
        ),
    });
    shuffle(
        low.0,
        high.0,
        [low.1[0], low.1[1], 4 + high.1[0], 4 + high.1[1]],
    )
}
