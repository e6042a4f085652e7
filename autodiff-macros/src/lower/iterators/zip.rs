//! `zip`. If its second side ends first, std may or may not have taken one more item of the first.
//! That shows if another use goes on from there, or if taking an item changes something.

use proc_macro2::Span;
use quote::quote_spanned;
use syn::{Expr, Result, spanned::Spanned};

use crate::known::Fact;
use crate::lower::context::Lower;
use crate::lower::model::scope::{Item, Stage, Stream};
use crate::lower::model::stream::{Length, Pace};
use crate::lower::syntax::forms::bare;

impl Lower<'_> {
    /// Tells each `zip` and `take` in `chain` how its items are asked for, if the links after it leave no doubt.
    pub fn note_pace(&mut self, chain: &Expr, pace: Pace) {
        match bare(chain) {
            Expr::MethodCall(link) => {
                if link.method == "zip" || link.method == "take" {
                    self.marks.paces.push((link.method.span().start(), pace));
                }
                if pace == Pace::OneByOne || Fact::Folds.holds_for(&link.method) {
                    self.note_pace(&link.receiver, pace);
                }
            }
            Expr::Call(call) => self.marks.paces.push((call.span().start(), pace)),
            _ => {}
        }
    }

    pub fn pace_at(&self, link: Span) -> Option<Pace> {
        let mut paces = self.marks.paces.iter().rev();
        paces.find(|it| it.0 == link.start()).map(|it| it.1)
    }

    /// For a link that may go by the length of `stream`: if `skip` leaves nothing, std then computes no item at all.
    pub fn with_items_after_skipped(&self, mut stream: Stream, link: Span) -> Stream {
        if let Some(Stage::Skip(count)) = stream.stages.first()
            && (self.has_effects(&stream) || stream.supply.writes_items)
        {
            let (source, count) = (&stream.source, &count.code);
            stream.source = quote_spanned!(link=> __rt::longer_than(#source, #count));
        }
        stream
    }

    pub fn zip(&mut self, first: Stream, second: &Expr, span: Span) -> Result<Stream> {
        let drawn = self.drawn_variable(second);
        let may_show = first.supply.is_shared || first.supply.acts || self.has_effects(&first);
        if (first.supply.is_drawn || drawn.is_some() && may_show)
            && self.pace_at(span) != Some(Pace::OneByOne)
        {
            let message = "#[differentiate] cannot tell how far this `zip` advances its first side: \
                use a `for` loop";
            return Err(syn::Error::new(span, message));
        }
        let first = self.with_items_after_skipped(first, span);
        if let Some(name) = drawn {
            let next = self.callable(&syn::parse_quote_spanned!(span=> || #name.next()))?;
            return Ok(first.staged(Stage::Adapter(syn::Ident::new("__zip_with", span), next)));
        }
        let second = self.stream(second)?;
        let second = self.with_items_after_skipped(second, span);
        let is_pure = |side: &Stream| !side.supply.is_shared && !self.has_effects(side);
        if !is_pure(&first) || first.supply.acts {
            return self.zip_that_shows(first, second, span);
        }
        // An endless one cannot be collected, so it leads. That computes one more of its items, to no effect.
        if second.supply.may_be_endless && !second.stages.is_empty() && is_pure(&second) {
            let first = self.direct(first)?;
            let first = self.stored(first);
            return Ok(second
                .staged(Stage::Zip(Box::new(first)))
                .staged(Stage::Flip));
        }
        let second = self.direct(second)?;
        Ok(match first.stages.is_empty() {
            true => as_std_does(first, second, span),
            false => self.first_then_second(first, second),
        })
    }

    fn zip_that_shows(&mut self, first: Stream, second: Stream, span: Span) -> Result<Stream> {
        let pace = self.pace_at(span);
        let length = first.supply.length.max(second.supply.length);
        let is_as_written = length == Length::AsSource
            && first.stages.is_empty()
            && second.stages.is_empty()
            && !self.has_effects(&first);
        let mut second = self.direct(second)?;
        if length == Length::Unknown || first.supply.is_shared && pace == Some(Pace::OneByOne) {
            return Ok(self.first_then_second(first, second));
        }
        let (a, b) = (&first.source, &second.source);
        Ok(match pace.filter(|_| is_as_written) {
            Some(Pace::OneByOne) => as_std_does(first, second, span),
            Some(Pace::Folded) => Stream::new(
                quote_spanned!(span=> __rt::zip_as_folded(#a, #b)),
                Item::Pair(Box::new(first.item), Box::new(second.item)),
                first.span,
            ),
            None => {
                second.source = quote_spanned!(span=> __rt::never_shorter(#b));
                self.first_then_second(first, second)
            }
        })
    }

    fn first_then_second(&mut self, first: Stream, second: Stream) -> Stream {
        first.staged(Stage::Zip(Box::new(self.stored(second))))
    }
}

fn as_std_does(first: Stream, second: Stream, span: Span) -> Stream {
    first.adapted(&syn::Ident::new("zip", span), second.source, |item| {
        Item::Pair(Box::new(item), Box::new(second.item))
    })
}
