//! Iterator chains, as loops.
//!
//! std's own iterator yields the plain items, each tagged with its position in the sequence that it
//! came from, and an [`Item`] says how to rebuild the user's item and find its shadow. Adapters
//! whose closures decide what is yielded become [`Stage`]s of the loop's body.
//! A chain only carries its closures, of type `C`.

use proc_macro2::{Span, TokenStream};
use quote::{quote, quote_spanned};

use super::value::Value;
use crate::ir::{Int, IntOp, Ty};

/// What the text of a chain shows about its source.
#[derive(Clone, Copy, Default)]
pub struct Supply {
    pub may_be_endless: bool,
    /// Whether another use goes on where this one stops.
    pub is_shared: bool,
    /// Whether it is copied as it stands, and may change a variable.
    pub acts: bool,
    pub length: Length,
    /// Whether an adapter keeps `size_hint` from being exact.
    pub is_uncounted: bool,
    /// Whether it draws from an iterator that is lent, of which std may know more than shows.
    pub is_drawn: bool,
    /// Whether its items may hold a `&mut`.
    pub lends: bool,
    /// Whether a closure may write through one.
    pub writes_items: bool,
    /// Whether std, from the back, would run a closure with effects for items that it drops.
    pub drops_effects: bool,
}

/// What std knows of the number of items, which decides how its `zip` ends.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Length {
    /// As much as it does of the stream's source.
    #[default]
    AsSource,
    Doubtful,
    /// Nothing, since a closure decides it.
    Unknown,
}

/// How a consumer asks for the items.
#[derive(Clone, Copy, PartialEq)]
pub enum Pace {
    OneByOne,
    Folded,
}

impl Supply {
    pub fn beside(self, other: Supply, ends_with_either: bool) -> Supply {
        Supply {
            may_be_endless: if ends_with_either {
                self.may_be_endless && other.may_be_endless
            } else {
                self.may_be_endless || other.may_be_endless
            },
            is_shared: self.is_shared || other.is_shared,
            acts: self.acts || other.acts,
            length: self.length.max(other.length),
            is_uncounted: self.is_uncounted || other.is_uncounted,
            is_drawn: self.is_drawn || other.is_drawn,
            lends: self.lends || other.lends,
            writes_items: self.writes_items || other.writes_items,
            drops_effects: self.drops_effects || other.drops_effects,
        }
    }
}

#[derive(Clone)]
pub struct Stream<C> {
    /// An expression for the iterator of tagged items.
    pub source: TokenStream,
    pub item: Item<C>,
    pub stages: Vec<Stage<C>>,
    /// The end of the range, if it is `0..end` in full.
    pub end: Option<Int>,
    pub supply: Supply,
    /// Where the user wrote or named it.
    pub written: Span,
    pub span: Span,
}

#[derive(Clone)]
pub enum Item<C> {
    Constant(Ty),
    Integer(Option<Run>),
    /// Comes as `(position, item)`.
    Element {
        of: Box<Value>,
        view: View,
        run: Option<Run>,
    },
    Pair(Box<Item<C>>, Box<Item<C>>),
    /// Comes as `Ok` from the first of two chained iterators and `Err` from the second.
    Either(Box<Item<C>>, Box<Item<C>>),
    Mapped(Box<Item<C>>, C),
    Copied(Box<Item<C>>, syn::Ident),
}

/// Evenly spaced positions, which the backward sweep computes instead of saving.
#[derive(Clone)]
pub struct Run {
    pub start: Int,
    pub step: Int,
    pub descends: bool,
}

#[derive(Clone)]
pub enum View {
    One(Ty),
    /// That of a map, which comes as `(slot, key, value)`.
    Entry {
        value: Ty,
        has_keys: bool,
    },
    /// A slice that starts at the position times `stride`.
    Slice {
        ty: Ty,
        stride: Int,
        len: Option<Int>,
    },
}

#[derive(Clone)]
pub enum Stage<C> {
    /// An adapter that takes a closure, by name.
    Adapter(syn::Ident, C),
    Scan(Value, C),
    Flatten,
    Copied(syn::Ident),
    Enumerate,
    Skip(Value),
    Take(Value),
    StepBy(Value),
    Zip(Box<Stream<C>>),
    /// Sets a plain variable as an item passes.
    Set(TokenStream, bool),
    /// Changes nothing, since a loop ends at the first `None` anyway.
    Fuse,
    /// Turns a pair round.
    Flip,
    /// Drops its item for the next one of this stream.
    Pull(Box<Stream<C>>),
}

impl Run {
    pub const FROM_ZERO: Run = Run {
        start: Int::ZERO,
        step: Int::ONE,
        descends: false,
    };

    pub fn at(&self, count: Int) -> Int {
        let op = if self.descends {
            IntOp::Subtract
        } else {
            IntOp::Add
        };
        self.start.clone().apply(op, count * self.step.clone())
    }
}

impl<C> Item<C> {
    pub fn change_runs(&mut self, change: &impl Fn(Run) -> Option<Run>) {
        match self {
            Item::Constant(_) => {}
            Item::Integer(run) | Item::Element { run, .. } => *run = run.take().and_then(change),
            Item::Mapped(inner, _) | Item::Copied(inner, _) => inner.change_runs(change),
            Item::Pair(first, second) | Item::Either(first, second) => {
                first.change_runs(change);
                second.change_runs(change);
            }
        }
    }

    fn has_runs(&self) -> bool {
        match self {
            Item::Constant(_) | Item::Either(..) => false,
            Item::Integer(run) | Item::Element { run, .. } => run.is_some(),
            Item::Mapped(inner, _) | Item::Copied(inner, _) => inner.has_runs(),
            Item::Pair(first, second) => first.has_runs() && second.has_runs(),
        }
    }

    pub fn without_runs(mut self) -> Self {
        self.change_runs(&|_| None);
        self
    }

    /// Whether rebuilding it runs the user's code, which skipping it would leave out.
    pub fn calls_closure(&self) -> bool {
        match self {
            Item::Mapped(..) => true,
            Item::Copied(inner, _) => inner.calls_closure(),
            Item::Pair(first, second) | Item::Either(first, second) => {
                first.calls_closure() || second.calls_closure()
            }
            _ => false,
        }
    }
}

impl<C: Clone> Stream<C> {
    pub fn new(source: TokenStream, item: Item<C>, span: Span) -> Self {
        Stream {
            source,
            item,
            stages: Vec::new(),
            end: None,
            supply: Supply::default(),
            written: span,
            span,
        }
    }

    pub fn staged(mut self, stage: Stage<C>) -> Self {
        self.stages.push(stage);
        Stream { end: None, ..self }
    }

    /// With one of std's adapters applied to the source.
    pub fn adapted(
        self,
        name: &syn::Ident,
        argument: TokenStream,
        item: impl FnOnce(Item<C>) -> Item<C>,
    ) -> Self {
        let source = self.source;
        Stream::new(
            quote_spanned!(name.span()=> ::core::iter::Iterator::#name(#source, #argument)),
            item(self.item),
            self.span,
        )
    }

    /// Whether it comes of sequences and ranges alone, whose lengths are exact.
    pub fn is_counted(&self) -> bool {
        self.stages.is_empty() && self.item.has_runs()
    }

    /// The same, for a loop that may stop between two items. A `for` would have taken the next one
    /// already, which shows unless the source is a sequence or a range of the loop's own.
    pub fn on_demand(&self) -> Option<Self> {
        if self.item.has_runs() || matches!(self.stages.first(), Some(Stage::Pull(_))) {
            return None;
        }
        let source = Stream {
            stages: Vec::new(),
            ..self.clone()
        };
        let mut turns = Stream::new(
            quote!(::core::iter::repeat(())),
            Item::Constant(Ty::UNIT),
            self.span,
        );
        turns.stages = [&[Stage::Pull(Box::new(source))], &self.stages[..]].concat();
        Some(turns)
    }

    pub fn duplicated(mut self, span: Span) -> Self {
        for stage in &mut self.stages {
            if let Stage::Zip(other) = stage {
                **other = other.clone().duplicated(span);
            }
        }
        let source = &self.source;
        Stream {
            source: quote_spanned!(span=> ::core::clone::Clone::clone(&(#source))),
            ..self
        }
    }

    /// For an iterator that is advanced from several places.
    pub fn shared(self) -> Self {
        let source = self.source;
        Stream {
            source: quote!(&mut #source),
            item: self.item.without_runs(),
            end: None,
            ..self
        }
    }
}

impl<C> Stage<C> {
    /// Whether it can give a `None`, and more items after that.
    pub fn may_pause(&self) -> bool {
        matches!(self, Stage::Scan(..))
            || matches!(self, Stage::Adapter(name, _) if name == "map_while")
    }
}

impl<C: Clone> Stream<C> {
    pub fn may_resume(&self) -> bool {
        let ends_for_good = |stage: &&Stage<C>| {
            matches!(stage, Stage::Fuse | Stage::Flatten)
                || matches!(stage, Stage::Adapter(name, _) if name == "flat_map")
        };
        self.stages
            .iter()
            .rev()
            .take_while(|stage| !ends_for_good(stage))
            .any(Stage::may_pause)
    }

    pub fn closures(&self) -> Vec<&C> {
        let of_stages = self.stages.iter().flat_map(|stage| match stage {
            Stage::Adapter(_, closure) | Stage::Scan(_, closure) => vec![closure],
            Stage::Zip(other) | Stage::Pull(other) => other.closures(),
            _ => Vec::new(),
        });
        of_stages.chain(self.item.closures()).collect()
    }
}

impl<C> Item<C> {
    fn closures(&self) -> Vec<&C> {
        match self {
            Item::Mapped(inner, closure) => [inner.closures(), vec![closure]].concat(),
            Item::Copied(inner, _) => inner.closures(),
            Item::Pair(first, second) | Item::Either(first, second) => {
                [first.closures(), second.closures()].concat()
            }
            _ => Vec::new(),
        }
    }
}
