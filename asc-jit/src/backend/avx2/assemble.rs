//! Addresses, bytes and the listing. The pool of constants follows the code.

use std::fmt::Write;

use iced_x86::{Code, Encoder, FastFormatter, IcedError, Instruction, Register};

use super::{VECTOR_BYTES, Words};

/// The unit in which the CPU caches decoded instructions.
const WINDOW: usize = 32;

/// How often jumps are lengthened one by one, before all are.
const ROUNDS: usize = 6;

const NOPS: [&[u8]; 8] = [
    &[0x90],
    &[0x66, 0x90],
    &[0x0f, 0x1f, 0],
    &[0x0f, 0x1f, 0x40, 0],
    &[0x0f, 0x1f, 0x44, 0, 0],
    &[0x66, 0x0f, 0x1f, 0x44, 0, 0],
    &[0x0f, 0x1f, 0x80, 0, 0, 0, 0],
    &[0x0f, 0x1f, 0x84, 0, 0, 0, 0, 0],
];

const SHORT_JUMP_BYTES: usize = 2;

pub enum Line {
    Plain(Instruction),
    Label(usize),
    /// The short and the near form of a jump, and its label.
    Jump([Code; 2], usize),
    Call(usize),
    /// Pads to the start of a window.
    Align,
    /// Pads so that the next few lines end inside the window in which they start. Skylake decodes
    /// a window again on each trip if a jump reaches its end.
    Together(usize),
}

/// The length of each line, and the address of each label.
struct Addresses {
    lengths: Vec<usize>,
    labels: Vec<usize>,
}

pub fn assemble(
    lines: &[Line],
    pool: &[Words],
    list: bool,
) -> Result<(Vec<u8>, Option<String>), IcedError> {
    let mut encoder = Encoder::new(64);
    let Addresses { lengths, labels } = Addresses::new(lines, &mut encoder)?;
    let mut scratch = encoder.take_buffer();
    scratch.clear();
    encoder.set_buffer(scratch);

    let pool_start = lengths
        .iter()
        .sum::<usize>()
        .next_multiple_of(2 * VECTOR_BYTES);
    let mut listing = list.then(Listing::new);
    let mut address = 0;
    for (line, &length) in lines.iter().zip(&lengths) {
        let made = match *line {
            Line::Plain(mut made) => {
                if made.memory_base() == Register::RIP {
                    made.set_memory_displacement64(
                        made.memory_displacement64() + pool_start as u64,
                    );
                }
                Some(made)
            }
            Line::Jump(codes, label) => {
                let code = codes[usize::from(length > SHORT_JUMP_BYTES)];
                Some(Instruction::with_branch(code, labels[label] as u64)?)
            }
            Line::Call(label) => Some(Instruction::with_branch(
                Code::Call_rel32_64,
                labels[label] as u64,
            )?),
            Line::Label(_) | Line::Align | Line::Together(_) => None,
        };
        if let Some(made) = made {
            let written = encoder.encode(&made, address as u64)?;
            debug_assert_eq!(written, length);
            listing
                .iter_mut()
                .for_each(|listing| listing.add(&made, address));
        } else {
            for done in (0..length).step_by(NOPS.len()) {
                let nop = NOPS[(length - done).min(NOPS.len()) - 1];
                nop.iter().for_each(|&byte| encoder.write_u8(byte));
            }
        }
        address += length;
    }
    let mut bytes = encoder.take_buffer();
    bytes.resize(pool_start, 0);
    bytes.extend(
        pool.as_flattened()
            .iter()
            .flat_map(|word| word.to_le_bytes()),
    );
    Ok((bytes, listing.map(|listing| listing.text)))
}

impl Addresses {
    fn new(lines: &[Line], encoder: &mut Encoder) -> Result<Self, IcedError> {
        let length = |line: &Line| match line {
            Line::Plain(made) => encoder.encode(made, 0),
            Line::Jump(..) => Ok(SHORT_JUMP_BYTES),
            Line::Call(_) => Ok(near_bytes(Code::Call_rel32_64)),
            Line::Label(_) | Line::Align | Line::Together(_) => Ok(0),
        };
        let lengths = lines.iter().map(length).collect::<Result<_, _>>()?;
        let mut addresses = Addresses {
            lengths,
            labels: Vec::new(),
        };
        for round in 0.. {
            addresses.place(lines);
            if !addresses.lengthen_jumps(lines, round >= ROUNDS) {
                break;
            }
        }
        Ok(addresses)
    }

    /// Sets the padding and the labels.
    fn place(&mut self, lines: &[Line]) {
        let mut address = 0usize;
        for (index, line) in lines.iter().enumerate() {
            let padding = address.next_multiple_of(WINDOW) - address;
            match *line {
                Line::Label(label) => {
                    self.labels.resize(self.labels.len().max(label + 1), 0);
                    self.labels[label] = address;
                }
                Line::Align => self.lengths[index] = padding,
                Line::Together(count) => {
                    let length: usize = self.lengths[index + 1..][..count].iter().sum();
                    self.lengths[index] = if length >= padding { padding } else { 0 };
                }
                _ => {}
            }
            address += self.lengths[index];
        }
    }

    /// Tells whether any jump had to grow.
    fn lengthen_jumps(&mut self, lines: &[Line], all: bool) -> bool {
        let (mut end, mut grew) = (0, false);
        for (line, length) in lines.iter().zip(&mut self.lengths) {
            end += *length;
            if let Line::Jump([_, near], label) = *line
                && *length == SHORT_JUMP_BYTES
                && (all || i8::try_from(self.labels[label] as isize - end as isize).is_err())
            {
                (*length, grew) = (near_bytes(near), true);
            }
        }
        grew
    }
}

fn near_bytes(code: Code) -> usize {
    match code {
        Code::Jmp_rel32_64 | Code::Call_rel32_64 => 5,
        _ => 6,
    }
}

/// One instruction a line, with its address in a comment.
struct Listing {
    formatter: FastFormatter,
    text: String,
}

impl Listing {
    fn new() -> Self {
        let mut formatter = FastFormatter::new();
        let options = formatter.options_mut();
        options.set_space_after_operand_separator(true);
        options.set_use_hex_prefix(true);
        options.set_uppercase_hex(false);
        Listing {
            formatter,
            text: String::new(),
        }
    }

    fn add(&mut self, made: &Instruction, address: usize) {
        let mut line = String::new();
        self.formatter.format(made, &mut line);
        _ = writeln!(self.text, "{line:<56} ; {address:#x}");
    }
}
