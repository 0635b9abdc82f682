//! Random prints, which record their arguments and write nothing.

use std::sync::Arc;

use asc_ir::*;

use super::Generator;
use crate::case::Line;
use crate::numbers::canonical;

/// More arguments than compiled code has room for in one row of its frame.
const MANY_ARGUMENTS: usize = 70;

impl Generator {
    pub(super) fn print(&mut self) {
        let mut args = Vec::new();
        for _ in 0..self.rng.u32(..4) {
            let (ty, spread) = (self.any_type(), self.spread());
            let value = self.value(ty, spread);
            args.push(canonical(&mut self.b, value));
        }
        if self.one_in(12) {
            args = args.into_iter().cycle().take(MANY_ARGUMENTS).collect();
        }
        // Lines that name their thread can be compared in order, and the others only counted.
        let is_signed = self.rng.bool();
        if is_signed {
            args.splice(..0, [self.block, self.scope.thread]);
        }
        let printed = Arc::clone(&self.inputs.printed);
        let statement = self.b.kernel.messages.len() as u64;
        let message = self.b.kernel.messages.push(Message::new(move |args| {
            let words = [&[statement], args].concat();
            let speaker = match is_signed {
                true => args[..2].to_vec(),
                false => [&[u64::MAX], &words[..]].concat(),
            };
            printed.lock().unwrap().push(Line { speaker, words });
            String::new()
        }));
        self.b.push(Op::Print { message, args });
    }
}
