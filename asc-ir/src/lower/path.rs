//! Walks the expressions that name a place.

use super::{Function, Lowered, Lowering, Num, Place, entry, malformed};
use crate::tree::{Node, Range, Syntax};

/// A place, and the way to it.
pub(super) struct Path {
    root: Place,
    steps: Vec<Step>,
    pub end: Place,
}

#[derive(Clone, Copy)]
enum Step {
    Field(&'static str),
    Deref,
    Index(Num),
}

impl From<Place> for Path {
    fn from(end: Place) -> Path {
        let (root, steps) = (end.clone(), Vec::new());
        Path { root, steps, end }
    }
}

impl Lowering {
    /// The place that `node` names, or a temporary with its value.
    pub(super) fn place(&mut self, f: &Function, node: &Node) -> Lowered<Place> {
        Ok(self.path(f, node, false)?.end)
    }

    /// As [`Self::place`]. `mutable` tells that it is about to be borrowed mutably.
    pub(super) fn path(&mut self, f: &Function, node: &Node, mutable: bool) -> Lowered<Path> {
        self.at(node, |cx| match cx.place_expression(f, node, mutable)? {
            Some(path) => Ok(path),
            None => Ok(Place::of(cx.value_expression(f, node)?).into()),
        })
    }

    pub(super) fn place_expression(
        &mut self,
        f: &Function,
        node: &Node,
        mutable: bool,
    ) -> Lowered<Option<Path>> {
        let place = match &node.syntax {
            Syntax::Constant(at) => self.constant(entry(&f.description.constants, *at)?)?,
            Syntax::Local(name) => match self.frame.locals.get(name) {
                Some(place) => place.clone(),
                None => return malformed("an unknown variable"),
            },
            Syntax::Slice(whole, range) => self.narrowed(f, whole, range, mutable)?,
            Syntax::Field(whole, name) => return self.followed(f, whole, Step::Field(name)),
            Syntax::Deref(reference) => return self.followed(f, reference, Step::Deref),
            Syntax::Index(whole, index) => return self.indexed(f, whole, index),
            _ => return Ok(None),
        };
        Ok(Some(place.into()))
    }

    fn followed(&mut self, f: &Function, whole: &Node, step: Step) -> Lowered<Option<Path>> {
        let path = self.path(f, whole, false)?;
        self.extended(path, step).map(Some)
    }

    /// Rust follows the references in a place only once its indices are evaluated, so `s[next(&mut
    /// s)]` indexes the new `s`. The way is therefore taken again after an index that assigns.
    fn indexed(&mut self, f: &Function, whole: &Node, index: &Node) -> Lowered<Option<Path>> {
        let (mut path, writes) = (self.path(f, whole, false)?, self.writes);
        let index = self.integer(f, index)?;
        if self.writes != writes {
            let mut steps = path.steps.into_iter();
            path = steps.try_fold(path.root.into(), |path, step| self.extended(path, step))?;
        }
        self.extended(path, Step::Index(index)).map(Some)
    }

    fn extended(&mut self, mut path: Path, step: Step) -> Lowered<Path> {
        self.check_size()?;
        path.end = match step {
            Step::Field(name) => {
                let whole = self.innermost(path.end)?;
                self.field(&whole, name)?
            }
            Step::Deref => self.behind(&path.end)?,
            Step::Index(index) => {
                let slice = self.elements(path.end)?;
                self.index(&slice, index)
            }
        };
        path.steps.push(step);
        Ok(path)
    }

    /// `whole[range]`.
    fn narrowed(
        &mut self,
        f: &Function,
        whole: &Node,
        range: &Range,
        mutable: bool,
    ) -> Lowered<Place> {
        let whole = self.path(f, whole, mutable)?.end;
        let slice = match mutable {
            true => self.writable_elements(whole)?,
            false => self.elements(whole)?,
        };
        let start = range.start.as_ref().map(|start| {
            let start = self.value(f, start)?;
            self.range_start(start, &slice)
        });
        let start = start.transpose()?;
        let end = range.end.as_ref().map(|end| self.integer(f, end));
        let range = self.range(&slice, start, end.transpose()?, range.inclusive);
        Ok(range.place())
    }
}
