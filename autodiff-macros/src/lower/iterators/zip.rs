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
    /// Tells the `zip` in `chain` how its items are asked for, if the links after it leave no doubt.
    pub fn note_pace(&mut self, chain: &Expr, pace: Pace) {
        match bare(chain) {
            Expr::MethodCall(link) => {
                if link.method == "zip" {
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

    pub fn zip(&mut self, first: Stream, second: Stream, span: Span) -> Result<Stream> {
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
        let mut paces = self.marks.paces.iter().rev();
        let pace = paces.find(|it| it.0 == span.start()).map(|it| it.1);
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
