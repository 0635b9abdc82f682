//! `assert!`, `panic!` and `println!`.

use super::{Function, Kind, Lowered, Lowering, Shown, Val, entry, refuse};
use crate::tree::{Node, Text};
use crate::types::Type;
use crate::{Expr, FaultKind, Message, Op, Value};

/// Whether formatting a `ty` would run none of the user's own `Debug` and `Display` impls.
fn has_known_format(ty: &Type) -> bool {
    match ty {
        Type::Scalar(_) => true,
        Type::Array(element, _) => has_known_format(element),
        _ if ty.is_tuple() => ty.fields().iter().all(|field| has_known_format(&field.ty)),
        _ => *ty == Type::dim3(),
    }
}

impl Lowering {
    pub(super) fn assert(
        &mut self,
        f: &Function,
        condition: &Node,
        sides: &[Node],
        text: &Text,
    ) -> Lowered<Val> {
        let ok = self.condition(f, condition)?;
        if text.1.is_empty() {
            let (message, shown) = self.message(f, sides, text, "")?;
            self.b.check(ok, FaultKind::Panic, message, &shown);
            return Ok(Val::unit());
        }
        // The message's arguments are only evaluated on failure.
        let fails = self.b.not(ok);
        self.seldom(fails, |cx| cx.panic(f, sides, text).map(drop))?;
        Ok(Val::unit())
    }

    pub(super) fn panic(&mut self, f: &Function, sides: &[Node], text: &Text) -> Lowered<Val> {
        let (message, shown) = self.message(f, sides, text, "")?;
        let never = self.b.bool(false);
        self.b.check(never, FaultKind::Panic, message, &shown);
        self.leave(self.region.exit)
    }

    pub(super) fn print(&mut self, f: &Function, text: &Text) -> Lowered<Val> {
        let (message, args) = self.message(f, &[], text, "\n")?;
        let message = self.b.kernel.messages.push(message);
        let print = Op::Print { message, args };
        if self.kind() == Kind::Simd {
            let (lane, zero) = (self.b.expr(Expr::Lane), self.b.u32(0));
            let is_first = self.b.eq(lane, zero);
            self.b.if_then(is_first, |b| b.push(print));
        } else {
            self.b.push(print);
        }
        Ok(Val::unit())
    }

    /// A message and its arguments. `sides` are the two values that `assert_eq!` compared.
    fn message(
        &mut self,
        f: &Function,
        sides: &[Node],
        Text(format, arguments): &Text,
        ending: &'static str,
    ) -> Lowered<(Message, Vec<Value>)> {
        let format = *entry(&f.description.formats, *format)?;
        let (mut types, mut words) = (Vec::new(), Vec::new());
        for (at, node) in arguments.iter().chain(sides).enumerate() {
            let place = self.place(f, node)?;
            let place = self.innermost(place)?;
            let (ty, is_side) = (place.ty(), at >= arguments.len());
            if ty.is_bulky() || !(has_known_format(ty) || (is_side && ty.is_plain())) {
                return refuse(format!("kernels cannot format `{ty}`; pass its parts"));
            }
            let value = self.read(&place)?;
            words.extend(value.words);
            types.push(value.ty);
        }
        let count = arguments.len();
        let message = Message::new(move |bits| {
            let shown = Shown::split(&types, bits);
            let (arguments, sides) = shown.split_at(count);
            let sides = match sides {
                [left, right] => format!("\n  left: {left:?}\n right: {right:?}"),
                _ => String::new(),
            };
            let text = (format.render)(arguments);
            format!("{}{text}{sides}{ending}", format.before)
        });
        Ok((message, words))
    }
}
