//! Blocks, statements, branches and loops.

use proc_macro2::{Span, TokenStream};
use quote::{quote, quote_spanned};
use syn::{BinOp, Block, Expr, ExprMacro, Lifetime, Local, Pat, Stmt};

use super::for_loop::is_unroll;
use super::known::Known;
use super::leaves::is_inferred;
use super::skeleton::Namespace;
use super::tree::{Arm, Condition, Name, Node, Statement, Syntax};
use super::variant::Scrutinee;
use super::{Translator, verbatim};

impl Translator<'_> {
    /// The tree of `expr`, if it is a kind of control flow.
    pub fn control_flow(&mut self, expr: &mut Expr) -> Option<Node> {
        let (span, rest) = match expr {
            Expr::Block(block) => {
                return Some(self.scoped(|this| {
                    let label = block.label.as_ref().map(|label| this.label(Some(label)));
                    this.labelled_block(&mut block.block, label)
                }));
            }
            Expr::If(branch) => {
                let (conditions, then) = self.scoped(|this| {
                    let conditions = this.conditions(&mut branch.cond);
                    (conditions, this.block(&mut branch.then_branch))
                });
                let otherwise = branch.else_branch.as_mut().map(|e| self.expr(&mut e.1));
                (
                    branch.if_token.span,
                    Syntax::If(conditions, then, otherwise),
                )
            }
            Expr::Match(choice) => {
                let value = self.expr(&mut choice.expr);
                let patterns = choice.arms.iter().map(|arm| &arm.pat);
                let scrutinee = self.scrutinee(&mut choice.expr, &value, patterns);
                let arms = choice.arms.iter_mut().map(|arm| {
                    arm.comma.get_or_insert_default();
                    let guard = arm.guard.as_mut().map(|guard| &mut *guard.1);
                    self.arm(&mut arm.pat, scrutinee.as_ref(), guard, |this| {
                        this.expr_in_new_scope(&mut arm.body)
                    })
                });
                let rest = Syntax::Match(value, arms.collect());
                (choice.match_token.span, rest)
            }
            Expr::Loop(syn::ExprLoop { attrs, .. }) | Expr::While(syn::ExprWhile { attrs, .. })
                if let Some(attribute) = attrs.iter().find(|a| is_unroll(a)) =>
            {
                return Some(self.refuse(
                    attribute,
                    "`#[unroll]` goes on a `for` loop with constant bounds",
                ));
            }
            Expr::Loop(repeat) => {
                let rest = self.in_loop(&repeat.label, |this, label| {
                    Syntax::While(label, Vec::new(), this.block(&mut repeat.body))
                });
                (repeat.loop_token.span, rest)
            }
            Expr::While(repeat) => {
                let rest = self.in_loop(&repeat.label, |this, label| {
                    let conditions = this.conditions(&mut repeat.cond);
                    Syntax::While(label, conditions, this.block(&mut repeat.body))
                });
                (repeat.while_token.span, rest)
            }
            Expr::ForLoop(repeat) => (repeat.for_token.span, self.for_loop(repeat)),
            Expr::Break(exit) => {
                let span = exit.break_token.span;
                let label = self.jump_target(&exit.label, span);
                let value = exit.expr.as_mut().map(|value| self.expr(value));
                (span, Syntax::Break(label, value))
            }
            Expr::Continue(next) => {
                let span = next.continue_token.span;
                let label = self.jump_target(&next.label, span);
                (span, Syntax::Continue(label))
            }
            Expr::Return(exit) => {
                let value = exit.expr.as_mut().map(|value| self.expr(value));
                (exit.return_token.span, Syntax::Return(value))
            }
            _ => return None,
        };
        Some(self.node(span, rest))
    }

    pub fn block(&mut self, block: &mut Block) -> Node {
        self.scoped(|this| this.labelled_block(block, None))
    }

    fn labelled_block(&mut self, block: &mut Block, label: Option<usize>) -> Node {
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
            let mut links = TokenStream::new();
            let ((), ahead) = self.with_ahead(|this| match &mut statement {
                Stmt::Local(local) => statements.push(this.local(local, &mut links)),
                // This is how syn keeps a lone `;`.
                Stmt::Expr(Expr::Verbatim(tokens), _) if tokens.is_empty() => {}
                Stmt::Expr(expr, None) if at + 1 == count => tail = Some(this.expr(expr)),
                Stmt::Expr(call @ Expr::MethodCall(_), Some(_)) => {
                    statements.push(Statement::Do(this.method_call(call, true)));
                }
                Stmt::Expr(expr, semicolon) => {
                    if let Expr::Macro(_) = expr {
                        semicolon.get_or_insert_default();
                    }
                    statements.push(Statement::Do(this.expr(expr)));
                }
                Stmt::Item(_) | Stmt::Macro(_) => {}
            });
            block
                .stmts
                .extend(ahead.map(|ahead| verbatim(quote!(#ahead;))));
            block.stmts.push(statement);
            if !links.is_empty() {
                let links = self.context.support.unreached(links);
                block.stmts.push(verbatim(quote!(#links;)));
            }
        }
        let span = block.brace_token.span.open();
        self.node(span, Syntax::Block(label, statements, tail))
    }

    /// A `let`. `links` gets the statements that must follow it.
    fn local(&mut self, local: &mut Local, links: &mut TokenStream) -> Statement {
        let (pattern, ty) = match &mut local.pat {
            Pat::Type(typed) => (&mut *typed.pat, Some(&*typed.ty)),
            pattern => (pattern, None),
        };
        let Some(init) = &mut local.init else {
            let variables = self.bindings(pattern).into_iter().map(|(name, number)| {
                let slot = self.slot(name.span());
                links.extend(quote!(#slot.link(#name);));
                (number, self.inferred_type(&slot))
            });
            return Statement::Declare(variables.collect());
        };
        let value = self.reference(&mut init.expr, true);
        let known = ty.map_or(value.known.clone(), Known::of_type);
        let ty = ty.map(|ty| match is_inferred(ty) {
            true => self.type_of(&mut init.expr),
            false => self.written_type(ty),
        });
        // A pattern that cannot fail needs to tell variants apart only if it names several.
        let may_choose = init.diverge.is_some() || matches!(pattern, Pat::Paren(_) | Pat::Or(_));
        let scrutinee = self.scrutinee(&mut init.expr, &value, may_choose.then_some(&*pattern));
        let otherwise = init.diverge.as_mut().map(|block| self.expr(&mut block.1));
        let pattern = match otherwise {
            Some(_) => self.refutable(pattern, false, scrutinee.as_ref()),
            None => {
                let identity = ty.map_or(value.identity, |ty| self.identities.of_type(ty));
                self.irrefutable(pattern, &known, identity, scrutinee.as_ref())
            }
        };
        Statement::Let(value, ty, otherwise, pattern)
    }

    pub fn arm(
        &mut self,
        pattern: &mut Pat,
        of: Option<&Scrutinee>,
        guard: Option<&mut Expr>,
        body: impl FnOnce(&mut Self) -> Node,
    ) -> Arm {
        self.scoped(|this| {
            let pattern = this.refutable(pattern, guard.is_some(), of);
            let guard = guard.map(|guard| this.expr_in_new_scope(guard));
            (pattern, guard, body(this))
        })
    }

    /// The condition of an `if` or `while`, split at each `&&` that has a `let` beside it.
    fn conditions(&mut self, condition: &mut Expr) -> Vec<Condition> {
        let mut parts = Vec::new();
        self.push_conditions(condition, &mut parts);
        parts
    }

    fn push_conditions(&mut self, condition: &mut Expr, parts: &mut Vec<Condition>) {
        let is_chain = has_let(condition);
        match condition {
            Expr::Let(binding) => {
                let value = self.expr(&mut binding.expr);
                let scrutinee = self.scrutinee(&mut binding.expr, &value, [&*binding.pat]);
                let pattern = self.refutable(&mut binding.pat, false, scrutinee.as_ref());
                parts.push((value, Some(pattern)));
            }
            Expr::Binary(both) if is_chain => {
                self.push_conditions(&mut both.left, parts);
                let right = &mut *both.right;
                if let ((), Some(ahead)) =
                    self.with_ahead(|this| this.push_conditions(right, parts))
                {
                    *right = Expr::Verbatim(quote!(({ #ahead; true }) && #right));
                }
            }
            _ => parts.push((self.expr(condition), None)),
        }
    }

    fn label(&mut self, label: Option<&syn::Label>) -> usize {
        match label {
            Some(label) => self.skeleton.bind(Namespace::Label, &label.name.ident),
            None => self.skeleton.anonymous(),
        }
    }

    pub fn in_loop(
        &mut self,
        label: &Option<syn::Label>,
        rest: impl FnOnce(&mut Self, usize) -> Syntax,
    ) -> Syntax {
        self.scoped(|this| {
            let label = this.label(label.as_ref());
            this.loops.push(label);
            let rest = rest(this, label);
            this.loops.pop();
            rest
        })
    }

    fn jump_target(&mut self, label: &Option<Lifetime>, keyword: Span) -> Name {
        let target = match label {
            Some(label) => self.skeleton.resolve(Namespace::Label, &label.ident),
            None => self.loops.last().copied().map(Name::Known),
        };
        target.unwrap_or_else(|| {
            match label {
                Some(label) => self.refuse(label, "no enclosing loop or block has this label"),
                None => self.refuse(quote_spanned!(keyword=> break), "this is outside any loop"),
            };
            Name::Known(0)
        })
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
