//! Blocks, statements, branches and loops.

use proc_macro2::Span;
use quote::quote_spanned;
use syn::{BinOp, Block, Expr, ExprMacro, Lifetime, Local, Pat, RangeLimits, Stmt};

use super::leaves::is_inferred;
use super::skeleton::Namespace;
use super::{Translator, Tree, list, optional};
use crate::support::peel_mut;

impl Translator<'_> {
    /// The tree of `expr`, if it is a kind of control flow.
    pub fn control_flow(&mut self, expr: &mut Expr) -> Option<Tree> {
        let (span, rest) = match expr {
            Expr::Block(block) => {
                return Some(self.scoped(|this| {
                    let label = block.label.as_ref().map(|label| this.label(Some(label)));
                    this.labelled_block(&mut block.block, label)
                }));
            }
            Expr::If(branch) => {
                let then = self.scoped(|this| {
                    let conditions = this.conditions(&mut branch.cond);
                    format!("{conditions} {}", this.block(&mut branch.then_branch))
                });
                let otherwise = optional(branch.else_branch.as_mut().map(|e| self.expr(&mut e.1)));
                (branch.if_token.span, format!("if {then} {otherwise}"))
            }
            Expr::Match(choice) => {
                let value = self.expr(&mut choice.expr);
                let arms = choice.arms.iter_mut().map(|arm| {
                    arm.comma.get_or_insert_default();
                    let guard = arm.guard.as_mut().map(|guard| &mut *guard.1);
                    self.arm(&mut arm.pat, guard, |this| this.expr(&mut arm.body))
                });
                let rest = format!("match {value} {}", list(arms));
                (choice.match_token.span, rest)
            }
            Expr::Loop(repeat) => {
                let rest = self.in_loop(&repeat.label, |this| {
                    format!("[ ] {}", this.block(&mut repeat.body))
                });
                (repeat.loop_token.span, format!("while {rest}"))
            }
            Expr::While(repeat) => {
                let rest = self.in_loop(&repeat.label, |this| {
                    let conditions = this.conditions(&mut repeat.cond);
                    format!("{conditions} {}", this.block(&mut repeat.body))
                });
                (repeat.while_token.span, format!("while {rest}"))
            }
            Expr::ForLoop(repeat) => {
                let range = self.range(&mut repeat.expr, Vec::new());
                let rest = self.in_loop(&repeat.label, |this| {
                    let pattern = this.irrefutable(&mut repeat.pat);
                    format!("{range} {pattern} {}", this.block(&mut repeat.body))
                });
                (repeat.for_token.span, format!("for {rest}"))
            }
            Expr::Break(exit) => {
                let span = exit.break_token.span;
                let label = self.jump_target(&exit.label, span);
                let value = optional(exit.expr.as_mut().map(|value| self.expr(value)));
                (span, format!("break {label} {value}"))
            }
            Expr::Continue(next) => {
                let span = next.continue_token.span;
                let label = self.jump_target(&next.label, span);
                (span, format!("continue {label}"))
            }
            Expr::Return(exit) => {
                let value = optional(exit.expr.as_mut().map(|value| self.expr(value)));
                (exit.return_token.span, format!("return {value}"))
            }
            _ => return None,
        };
        Some(self.node(span, rest))
    }

    pub fn block(&mut self, block: &mut Block) -> Tree {
        self.scoped(|this| this.labelled_block(block, None))
    }

    fn labelled_block(&mut self, block: &mut Block, label: Option<usize>) -> Tree {
        for statement in &block.stmts {
            if let Stmt::Item(item) = statement {
                self.inner_item(item);
            }
        }
        let (mut statements, mut tail) = (Vec::new(), None);
        let count = block.stmts.len();
        for (at, mut statement) in std::mem::take(&mut block.stmts).into_iter().enumerate() {
            if let Stmt::Macro(call) = statement {
                let (attrs, mac) = (call.attrs, call.mac);
                statement = Stmt::Expr(Expr::Macro(ExprMacro { attrs, mac }), call.semi_token);
            }
            let mut links = Vec::new();
            match &mut statement {
                Stmt::Local(local) => statements.push(self.local(local, &mut links)),
                // This is how syn keeps a lone `;`.
                Stmt::Expr(Expr::Verbatim(tokens), _) if tokens.is_empty() => {}
                Stmt::Expr(expr, None) if at + 1 == count => tail = Some(self.expr(expr)),
                Stmt::Expr(call @ Expr::MethodCall(_), Some(_)) => {
                    statements.push(format!("do {}", self.method_call(call, true)));
                }
                Stmt::Expr(expr, semicolon) => {
                    if let Expr::Macro(_) = expr {
                        semicolon.get_or_insert_default();
                    }
                    statements.push(format!("do {}", self.expr(expr)));
                }
                Stmt::Item(_) | Stmt::Macro(_) => {}
            }
            block.stmts.push(statement);
            block.stmts.extend(links);
        }
        let (label, statements, tail) = (optional(label), list(statements), optional(tail));
        let span = block.brace_token.span.open();
        self.node(span, format_args!("block {label} {statements} {tail}"))
    }

    /// A `let`. `links` gets the statements that must follow it.
    fn local(&mut self, local: &mut Local, links: &mut Vec<Stmt>) -> Tree {
        let (pattern, ty) = match &mut local.pat {
            Pat::Type(typed) => (&mut *typed.pat, Some(&*typed.ty)),
            pattern => (pattern, None),
        };
        let Some(init) = &mut local.init else {
            let variables = self.bindings(pattern).into_iter().map(|(name, number)| {
                let slot = self.slot(name.span());
                links.push(self.link(&name, &slot));
                format!("{number} {}", self.inferred_type(&slot))
            });
            return format!("declare {}", list(variables));
        };
        let value = self.expr(&mut init.expr);
        let ty = optional(ty.map(|ty| match is_inferred(ty) {
            true => self.type_of(&mut init.expr),
            false => self.written_type(ty),
        }));
        let otherwise = init.diverge.as_mut().map(|block| self.expr(&mut block.1));
        let pattern = match otherwise {
            Some(_) => self.refutable(pattern, false),
            None => self.irrefutable(pattern),
        };
        format!("let {value} {ty} {} {pattern}", optional(otherwise))
    }

    pub fn arm(
        &mut self,
        pattern: &mut Pat,
        guard: Option<&mut Expr>,
        body: impl FnOnce(&mut Self) -> Tree,
    ) -> Tree {
        self.scoped(|this| {
            let pattern = this.refutable(pattern, guard.is_some());
            let guard = optional(guard.map(|guard| this.expr(guard)));
            format!("{pattern} {guard} {}", body(this))
        })
    }

    /// The condition of an `if` or `while`, split at each `&&` that has a `let` beside it.
    fn conditions(&mut self, condition: &mut Expr) -> Tree {
        let mut parts = Vec::new();
        self.push_conditions(condition, &mut parts);
        list(parts)
    }

    fn push_conditions(&mut self, condition: &mut Expr, parts: &mut Vec<Tree>) {
        let is_chain = has_let(condition);
        match condition {
            Expr::Let(binding) => {
                let value = self.expr(&mut binding.expr);
                let pattern = self.refutable(&mut binding.pat, false);
                parts.push(format!("{value} [ {pattern} ]"));
            }
            Expr::Binary(both) if is_chain => {
                self.push_conditions(&mut both.left, parts);
                self.push_conditions(&mut both.right, parts);
            }
            _ => parts.push(format!("{} [ ]", self.expr(condition))),
        }
    }

    fn label(&mut self, label: Option<&syn::Label>) -> usize {
        match label {
            Some(label) => self.skeleton.bind(Namespace::Label, &label.name.ident),
            None => self.skeleton.anonymous(),
        }
    }

    fn in_loop(
        &mut self,
        label: &Option<syn::Label>,
        rest: impl FnOnce(&mut Self) -> Tree,
    ) -> Tree {
        self.scoped(|this| {
            let label = this.label(label.as_ref());
            this.loops.push(label);
            let rest = rest(this);
            this.loops.pop();
            format!("{label} {rest}")
        })
    }

    fn jump_target(&mut self, label: &Option<Lifetime>, keyword: Span) -> Tree {
        let target = match label {
            Some(label) => self.skeleton.resolve(Namespace::Label, &label.ident),
            None => self.loops.last().map(usize::to_string),
        };
        target.unwrap_or_else(|| match label {
            Some(label) => self.refuse(label, "no enclosing loop or block has this label"),
            None => self.refuse(quote_spanned!(keyword=> break), "this is outside any loop"),
        })
    }

    /// What a `for` loop runs over. `adapters` holds the calls around `expr`, outermost first.
    fn range<'e>(&mut self, expr: &'e mut Expr, mut adapters: Vec<Option<&'e mut Expr>>) -> Tree {
        let message = "in a kernel, `for` runs over a range, with `.rev()` and one `.step_by(n)` \
                       if you like; write `for i in 0..items.len()`";
        match peel_mut(expr) {
            Expr::Range(syn::ExprRange {
                start: Some(start),
                limits,
                end,
                ..
            }) => {
                let inclusive = matches!(limits, RangeLimits::Closed(_));
                let start = self.expr(start);
                let end = optional(end.as_mut().map(|end| self.expr(end)));
                let steps = adapters.into_iter().rev();
                let steps = list(steps.map(|step| optional(step.map(|step| self.expr(step)))));
                format!("{start} {end} {inclusive} {steps}")
            }
            Expr::MethodCall(call) => {
                let is_first_step =
                    call.method == "step_by" && adapters.iter().all(Option::is_none);
                match call.args.len() {
                    0 if call.method == "rev" => adapters.push(None),
                    1 if is_first_step => adapters.push(call.args.first_mut()),
                    _ => return self.refuse(&call.method, message),
                }
                self.range(&mut call.receiver, adapters)
            }
            other => self.refuse(other, message),
        }
    }
}

fn has_let(condition: &Expr) -> bool {
    match condition {
        Expr::Let(_) => true,
        Expr::Binary(both) if matches!(both.op, BinOp::And(_)) => {
            has_let(&both.left) || has_let(&both.right)
        }
        _ => false,
    }
}
