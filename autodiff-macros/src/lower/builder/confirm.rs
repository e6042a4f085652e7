//! Code by which rustc, or a run, confirms what lowering takes on trust of names and of impls that it cannot see.

use proc_macro2::{Span, TokenStream};
use quote::quote_spanned;
use syn::{Expr, ExprMethodCall, Ident, spanned::Spanned};

use super::code::Builder;
use crate::ir::{Step, Ty};
use crate::known::{Fact, StdFunction};
use crate::lower::model::value::Value;
use crate::lower::syntax::forms::bare;

impl Builder {
    /// A clone is taken to have the floats of its original.
    pub fn confirm_clone(&mut self, original: &Value, copy: &Value, span: Span) {
        if original.is_active() && original.ty.has_unknown() {
            let (original, copy) = (&original.code, &copy.code);
            self.confirm_clones(quote_spanned!(span=> (&#original, &#copy)), span);
        }
    }

    /// The same, where std will make the clones.
    pub fn confirm_cloning(&mut self, original: &Value, span: Span) {
        if original.is_active() && original.ty.has_unknown() {
            let code = &original.code;
            self.confirm_clones(quote_spanned!(span=> (&#code,)), span);
        }
    }

    /// The same, for the argument of a method of sequences.
    pub fn confirm_cloning_by(&mut self, method: &Ident, argument: &Value) {
        let (span, code) = (method.span(), &argument.code);
        if Fact::ClonesArgument.holds_for(method) {
            self.confirm_cloning(argument, span);
        } else if Fact::ClonesElements.holds_for(method) {
            let elements = argument
                .clone()
                .seen_as(quote_spanned!(span=> #code[..]), argument.ty.clone());
            self.confirm_cloning(&elements, span);
        }
    }

    fn confirm_clones(&mut self, values: TokenStream, span: Span) {
        self.emit_plain(quote_spanned! {span=>
            match #values { __clones => (&__rt::Probe::of(&__clones)).confirm_clone(&__clones) }
        });
    }

    /// A conversion gives zero to a type without a shadow, which is right only for an integer.
    pub fn confirm_conversion(&mut self, result: &Value) {
        let code = &result.code;
        self.emit_plain(quote_spanned!(result.span()=> __rt::is_converted(&#code);));
    }

    /// `place` is about to be borrowed mutably. `IndexMut` is taken to choose the element that `Index` does.
    pub fn confirm_element(&mut self, place: &Value) {
        if is_behind_unknown_index(place) {
            let code = &place.code;
            // The first borrow lets a container that copies on write, or grows, move its elements.
            self.emit_plain(quote_spanned! {place.span()=>
                let _ = &mut #code;
                __rt::confirm::same_element(__rt::confirm::Element::of(&#code), &mut #code);
            });
        }
    }

    /// The same for a receiver, if the method's name shows that it is changed.
    pub fn confirm_receiver(&mut self, call: &ExprMethodCall, receiver: &Value) {
        let name = call.method.to_string();
        if receiver.ty.references() == 0
            && (name.ends_with("_mut") && name != "borrow_mut" || Fact::Mutates.holds_for(&name))
        {
            self.confirm_element(receiver);
        }
    }

    /// Only the sibling knows whether it changes its receiver, so it is told which element to expect.
    pub fn expected_element(&mut self, receiver: &Value) -> Option<TokenStream> {
        let code = &receiver.code;
        let element = quote_spanned!(receiver.span()=> match &#code { __element => (&__rt::Probe::of(__element)).chosen_element(__element) });
        is_behind_unknown_index(receiver).then(|| self.evaluate(element, Ty::Discrete).code)
    }

    /// A loop is about to run over `source`, or over the result of its `method` call.
    /// If it `is_borrowed`, that method takes it as `&mut self`.
    pub fn confirm_source(&mut self, source: &Value, method: TokenStream, is_borrowed: bool) {
        let (span, code) = (source.span(), &source.code);
        let stars = vec![quote_spanned!(span=> *); source.ty.references()];
        let lent = match &source.ty {
            ty if !source.is_active() || ty.is_sequence() => return,
            Ty::Exclusive(_) => quote_spanned!(span=> (&mut #(#stars)* #code)),
            Ty::Unknown if is_borrowed => quote_spanned!(span=> #code.__reborrow()),
            Ty::Unknown if source.var.is_some() && !source.fresh => code.clone(),
            _ => return,
        };
        let rehearsal =
            quote_spanned!(span=> |mut __copy| __rt::confirm::comes_to_an_end(__copy #method));
        self.emit_plain(quote_spanned! {span=>
            match &#lent { __source => (&&&__rt::Probe::of(__source)).confirm_source(__source, #rehearsal) }
        });
    }

    /// A compile error if a trait of the user's gives a `Vec` or an array a method that wins over the slice's.
    pub fn check_no_namesake(&mut self, receiver: &Value, name: &Ident) {
        if receiver.is_active() && Fact::HasDecoy.holds_for(name) {
            let code = &receiver.code;
            self.emit_plain(quote_spanned!(name.span()=> if false {
                use __rt::{Decoy as _, OwnsNoSlice as _, OwnsSlice as _};
                __rt::is_decoy((&__rt::Probe::of(&#code)).owner().#name());
            }));
        }
    }

    /// If std has a free function called `name`, a compile error unless the path leads to it.
    pub fn check_is_std(&mut self, function: &Expr, name: &str) {
        let (Expr::Path(written), Some(known)) = (bare(function), StdFunction::named(name)) else {
            return;
        };
        let mut path = written.path.clone();
        path.segments
            .iter_mut()
            .for_each(|segment| segment.arguments = syn::PathArguments::None);
        let [module, name] =
            [known.module, known.name].map(|word| Ident::new(word, Span::call_site()));
        let types = (known.instance)();
        if !path
            .segments
            .first()
            .is_some_and(|first| first.ident == "std" || first.ident == "core")
        {
            self.emit_plain(quote_spanned!(function.span()=> __rt::is_std(#path::<#types>, ::core::#module::#name::<#types>);));
        }
    }
}

fn is_behind_unknown_index(place: &Value) -> bool {
    fn is_indexed(code: &Expr) -> bool {
        match code {
            Expr::Index(_) => true,
            Expr::Field(field) => is_indexed(&field.base),
            Expr::Paren(syn::ExprParen { expr, .. }) | Expr::Unary(syn::ExprUnary { expr, .. }) => {
                is_indexed(expr)
            }
            _ => false,
        }
    }
    let places = place.shadow.places();
    let mut steps = places.iter().flat_map(|place| &place.path);
    place.writable
        && steps.any(|step| matches!(step, Step::Located(_)))
        && syn::parse2(place.code.clone()).is_ok_and(|code| is_indexed(&code))
}
