//! The methods that run a chain.

use super::Chain;
use crate::lower::{Lowered, Lowering, Num, Place, Val, refuse};
use crate::tree::Operator;
use crate::types::{Scalar, Type};
use crate::{BinaryOp, Label};

impl Lowering {
    /// Runs `step` on a total and each item. It may leave the label to end the loop.
    fn accumulate(
        &mut self,
        chain: &Chain,
        first: Val,
        mut step: impl FnMut(&mut Self, &Place, Val, Label) -> Lowered<()>,
    ) -> Lowered<Val> {
        let (total, end) = (self.hold(first)?, self.b.new_label());
        self.drive(chain, end, false, |cx, item, _| step(cx, &total, item, end))?;
        self.read(&total)
    }

    /// As [`Self::accumulate`], where each total is made of the last and the item.
    fn reduce(
        &mut self,
        chain: &Chain,
        first: Val,
        mut next: impl FnMut(&mut Self, Val, Val) -> Lowered<Val>,
    ) -> Lowered<Val> {
        self.accumulate(chain, first, |cx, total, item, _| {
            let so_far = cx.read(total)?;
            let value = next(cx, so_far, item)?;
            cx.write(total, value)
        })
    }

    pub(super) fn consume(
        &mut self,
        name: &str,
        chain: &Chain,
        rest: &[Val],
        result: Option<&Type>,
    ) -> Lowered<Option<Val>> {
        let Some(result) = result else {
            return Ok(None);
        };
        let f = rest.last().map(|f| self.hold(f.clone())).transpose()?;
        let value = match (name, rest, f, result) {
            ("for_each", [_], Some(f), _) => {
                self.reduce(chain, Val::unit(), |cx, _, item| cx.apply(&f, vec![item]))
            }
            ("fold", [first, _], Some(f), _) => {
                let first = self.coerce(first.clone(), result)?;
                self.reduce(chain, first, |cx, total, item| {
                    cx.apply(&f, vec![total, item])
                })
            }
            ("count", [], ..) => {
                let zero = Val::usize(self.b.u64(0));
                self.reduce(chain, zero, |cx, count, _| {
                    Ok(Val::usize(cx.b.binary_imm(
                        BinaryOp::Add,
                        count.words[0],
                        1,
                    )))
                })
            }
            ("sum", [], _, &Type::Scalar(ty)) => self.total(chain, Operator::Add, ty),
            ("product", [], _, &Type::Scalar(ty)) => self.total(chain, Operator::Mul, ty),
            ("any" | "all", [_], Some(f), _) => {
                let (is_any, otherwise) = (name == "any", Val::bool(self.b.bool(name == "all")));
                self.accumulate(chain, otherwise, |cx, answer, item, end| {
                    let holds = cx.apply(&f, vec![item])?.as_scalar(Scalar::Bool)?;
                    cx.write(answer, Val::bool(holds))?;
                    let is_settled = if is_any { holds } else { cx.b.not(holds) };
                    cx.b.break_if(is_settled, end);
                    Ok(())
                })
            }
            ("position", [_], Some(f), _) => self.position(chain, &f),
            // Of equal items, Rust gives the first as the least and the last as the greatest.
            ("min", [], ..) => self.extreme(chain, Operator::Lt, result),
            ("max", [], ..) => self.extreme(chain, Operator::Ge, result),
            _ => return Ok(None),
        };
        value.map(Some)
    }

    /// A sum or a product. `half` makes those of 16-bit floats in `f32`, and rounds once.
    fn total(&mut self, chain: &Chain, op: Operator, ty: Scalar) -> Lowered<Val> {
        let first = self.float(Scalar::F64, if op == Operator::Add { -0.0 } else { 1.0 })?;
        let first = self.convert(first, if ty.is_half() { Scalar::F32 } else { ty })?;
        let total = self.reduce(chain, first.into(), |cx, total, item| {
            let Ok(item) = cx.dereferenced(item)?.as_scalar(ty) else {
                return refuse("kernels cannot call an `impl Sum` or `impl Product`; use `fold`");
            };
            let item = cx.widen(Num::new(ty, item))?;
            cx.arithmetic(op, total.as_num()?, item).map(Val::from)
        })?;
        self.convert(total.as_num()?, ty).map(Val::from)
    }

    fn position(&mut self, chain: &Chain, f: &Place) -> Lowered<Val> {
        let (no, zero) = (self.b.bool(false), self.b.u64(0));
        let found = self.b.var(no);
        let index = self.accumulate(chain, Val::usize(zero), |cx, index, item, end| {
            let holds = cx.apply(f, vec![item])?.as_scalar(Scalar::Bool)?;
            cx.b.set(found, holds);
            cx.b.break_if(holds, end);
            let passed = cx.read(index)?.words[0];
            let next = cx.b.binary_imm(BinaryOp::Add, passed, 1);
            cx.write(index, Val::usize(next))
        })?;
        let found = self.b.get(found);
        self.some_if(found, index)
    }

    /// The last item that is `op` the best before it.
    fn extreme(&mut self, chain: &Chain, op: Operator, result: &Type) -> Lowered<Val> {
        let none = self.variant(result, 0, Vec::new())?;
        self.accumulate(chain, none, |cx, best, item, _| {
            let is_first = cx.is_variant(best, 0)?;
            let is_better = cx.short_circuit(false, is_first, |cx| {
                let so_far = cx.payload(best, 1)?.unwrap_or_else(Val::unit);
                cx.compare(op, &Place::of(item.clone()), &Place::of(so_far))
            })?;
            cx.when(is_better, |cx| {
                let some = cx.variant(result, 1, vec![item])?;
                cx.write(best, some)
            })
        })
    }

    /// The array of type `ty` that has what `element` gives for each `U64` index in turn.
    pub(in crate::lower) fn array_of(
        &mut self,
        ty: &Type,
        mut element: impl FnMut(&mut Self, crate::Value) -> Lowered<Val>,
    ) -> Lowered<Val> {
        /// An array of up to this many elements is made without a loop, and so needs no memory.
        const SHORT: u64 = 16;
        match *ty {
            Type::Array(_, len @ ..=SHORT) => {
                let elements = (0..len).map(|at| {
                    let at = self.b.u64(at);
                    element(self, at)
                });
                let elements = elements.collect::<Lowered<_>>()?;
                self.aggregate(ty.clone(), elements)
            }
            _ => {
                let first = self.placeholder(ty)?;
                let array = Place::Memory(self.duplicate(&Place::of(first))?);
                let slice = self.elements(array.clone())?;
                self.times(slice.len, |cx, at| {
                    let (value, place) = (element(cx, at)?, cx.unchecked_element(&slice, at));
                    cx.write(&place, value)
                })?;
                self.read(&array)
            }
        }
    }
}
