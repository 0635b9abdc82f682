//! `for` loops, and `#[unroll]`.

use syn::{Attribute, Expr, ExprForLoop, Meta, RangeLimits};

use super::Translator;
use super::identity::Identity;
use super::known::Known;
use super::tree::{Counted, Node, Syntax};
use crate::support::{peel, peel_mut};

pub fn is_unroll(attribute: &Attribute) -> bool {
    attribute.path().is_ident("unroll")
}

/// Whether this is a range with a start, and at most `.rev()`s and one `.step_by(n)`. Such a loop
/// counts in the range's own type, and needs no proofs.
fn is_counted(items: &Expr, may_step: bool) -> bool {
    match peel(items) {
        Expr::Range(range) => range.start.is_some(),
        Expr::MethodCall(call) if call.method == "rev" && call.args.is_empty() => {
            is_counted(&call.receiver, may_step)
        }
        Expr::MethodCall(call) if call.method == "step_by" && call.args.len() == 1 => {
            may_step && is_counted(&call.receiver, false)
        }
        _ => false,
    }
}

impl Translator<'_> {
    pub fn for_loop(&mut self, repeat: &mut ExprForLoop) -> Syntax {
        let unroll = repeat.attrs.extract_if(.., |a| is_unroll(a)).last();
        if let Some(attribute) = unroll.as_ref().filter(|a| !matches!(a.meta, Meta::Path(_))) {
            self.refuse(
                attribute,
                "`#[unroll]` unrolls a loop fully, and takes no arguments",
            );
        }
        if unroll.is_none() && is_counted(&repeat.expr, true) {
            let range = self.counted(&mut repeat.expr);
            let end = range.1.as_ref().unwrap_or(&range.0);
            let (known, identity) = (range.0.known.clone().or(end.known.clone()), end.identity);
            return self.in_loop(&repeat.label, |this, label| {
                let pattern = this.irrefutable(&mut repeat.pat, &known, identity, None);
                Syntax::For(label, range, pattern, this.block(&mut repeat.body))
            });
        }
        let items = self.expr(&mut repeat.expr);
        self.pass_through(&mut repeat.expr, "iterable");
        self.in_loop(&repeat.label, |this, label| {
            let pattern =
                this.irrefutable(&mut repeat.pat, &Known::Nothing, Identity::Unique, None);
            Syntax::Each(
                label,
                unroll.is_some(),
                items,
                pattern,
                this.block(&mut repeat.body),
            )
        })
    }

    fn counted(&mut self, items: &mut Expr) -> Counted {
        match peel_mut(items) {
            Expr::MethodCall(call) => {
                let mut range = self.counted(&mut call.receiver);
                range
                    .3
                    .push(call.args.first_mut().map(|step| self.expr(step)));
                range
            }
            Expr::Range(syn::ExprRange {
                start: Some(start),
                limits,
                end,
                ..
            }) => {
                let (start, end) = (self.expr(start), end.as_mut().map(|end| self.expr(end)));
                (
                    start,
                    end,
                    matches!(limits, RangeLimits::Closed(_)),
                    Vec::new(),
                )
            }
            _ => (Node::refused(), None, false, Vec::new()),
        }
    }
}
