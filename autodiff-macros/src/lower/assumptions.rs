//! What lowering takes on trust of impls that it cannot see, and the run-time checks of that.

use proc_macro2::{Span, TokenStream};
use quote::{ToTokens, quote, quote_spanned};
use syn::{Expr, ExprMethodCall, Ident, Pat, spanned::Spanned};

use super::effects::Uses;
use super::scope::Binding;
use super::syntax::{bare, variable_name};
use super::{Lower, Value};
use crate::ir::{Arg, ArgValue, Callee, Step, Ty};
use crate::signature::{Role, types};
use crate::words::among;

/// The methods of std that are followed and take `&mut self`, but for those whose names say so.
const MUTATORS: &str = "push pop insert remove swap_remove clear truncate resize fill extend extend_from_slice append \
    split_off copy_from_slice clone_from_slice copy_within swap_with_slice swap reverse rotate_left rotate_right sort_by \
    sort_by_key sort_unstable_by sort_unstable_by_key select_nth_unstable_by retain dedup push_front push_back pop_front \
    pop_back get_or_insert as_mut_slice __drained";

impl Lower<'_> {
    /// A closure or a function, as the plain call has it. With that, rustc can tell which function the call would run.
    pub(super) fn plain_callable(&mut self, callable: &Expr) -> TokenStream {
        let (span, binding) = (
            callable.span(),
            variable_name(callable)
                .and_then(|name| self.scope.get(name))
                .cloned(),
        );
        let (written, scope) = match &binding {
            Some(Binding::Closure(closure)) => (&closure.expr, closure.scope.clone()),
            Some(Binding::ClosureParameter(parameter, _)) => {
                return self.plain_parameter(parameter, span);
            }
            _ => (callable, self.scope.clone()),
        };
        let uses = Uses::of(written);
        let is_copyable =
            |binding: &Binding| matches!(binding, Binding::Variable(_) | Binding::Constant(_));
        let can_be_copied = !uses.has_intrinsic
            && !crate::expand::marks::are_in(written.to_token_stream())
            && uses
                .names
                .iter()
                .filter_map(|name| scope.get(name))
                .all(is_copyable);
        match written {
            Expr::Closure(syn::ExprClosure { inputs, output, .. }) if !can_be_copied => {
                let inputs = inputs.iter().map(|input| match input {
                    Pat::Type(syn::PatType { ty, .. }) => quote_spanned!(span=> _: #ty),
                    _ => quote_spanned!(span=> _),
                });
                quote_spanned!(span=> |#(#inputs),*| #output { loop {} })
            }
            _ => self.in_scope(scope, |this| this.verbatim(written).code),
        }
    }

    /// A sibling's own closure parameter has another shape.
    fn plain_parameter(&self, parameter: &Value, span: Span) -> TokenStream {
        let name = parameter.code.to_string();
        let mut parameters = self.signature.params.iter();
        let Some((ty, Role::Closure(closure))) = parameters
            .find(|own| own.name == name)
            .map(|own| (&own.ty, &own.role))
        else {
            return quote_spanned!(span=> __rt::never());
        };
        let borrow = match types::bare(ty) {
            syn::Type::Reference(syn::TypeReference { mutability, .. }) => {
                quote_spanned!(span=> &#mutability)
            }
            _ => TokenStream::new(),
        };
        let (inputs, output) = (&closure.inputs, &closure.output);
        quote_spanned!(span=> #borrow __rt::never::<fn(#(#inputs),*) -> #output>())
    }

    /// A clone is taken to have the floats of its original.
    pub(super) fn confirm_clone(&mut self, original: &Value, copy: &Value, span: Span) {
        if original.is_active() && original.ty.has_unknown() {
            let (original, copy) = (&original.code, &copy.code);
            self.confirm_clones(quote_spanned!(span=> (&#original, &#copy)), span);
        }
    }

    /// The same, where std will make the clones.
    pub(super) fn confirm_cloning(&mut self, original: &Value, span: Span) {
        if original.is_active() && original.ty.has_unknown() {
            let code = &original.code;
            self.confirm_clones(quote_spanned!(span=> (&#code,)), span);
        }
    }

    /// The same, for the items that an iterator owns. They are out of reach by the time that it is cloned.
    pub(super) fn confirm_cloning_with_iterator(&mut self, items: &Value, span: Span) {
        let may_clone = |word: &str| types::mentions(self.body, &Ident::new(word, span));
        if items.ty.has_unknown()
            && ["clone", "cycle", "repeat", "repeat_n"]
                .into_iter()
                .any(may_clone)
        {
            self.confirm_cloning(items, span);
        }
    }

    /// The same, for the argument of a method of sequences.
    pub(super) fn confirm_cloning_by(&mut self, method: &Ident, argument: &Value) {
        let (span, code) = (method.span(), &argument.code);
        if method == "fill" || method == "resize" {
            self.confirm_cloning(argument, span);
        } else if method == "extend_from_slice" || method == "clone_from_slice" {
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

    /// `place` is about to be borrowed mutably. `IndexMut` is taken to choose the element that `Index` does.
    pub(super) fn confirm_element(&mut self, place: &Value) {
        if !self.is_shape && is_behind_unknown_index(place) {
            let code = &place.code;
            // The first borrow lets a container that copies on write, or grows, move its elements.
            self.emit_plain(quote_spanned! {place.span()=>
                let _ = &mut #code;
                __rt::confirm::same_element(__rt::confirm::Element::of(&#code), &mut #code);
            });
        }
    }

    /// Reads the right side of an assignment now if need be. It may borrow what [`Self::confirm_element`] does.
    pub(super) fn before_target(&mut self, value: Value, target: &Expr) -> Value {
        if value.var.is_none() && self.has_unknown_index(target) {
            self.keep(value)
        } else {
            self.before(value, &[target])
        }
    }

    fn has_unknown_index(&self, place: &Expr) -> bool {
        match bare(place) {
            Expr::Index(index) => {
                !self.infer(&index.expr).is_sequence()
                    || !self.is_position(&index.index)
                    || self.has_unknown_index(&index.expr)
            }
            Expr::Field(syn::ExprField { base: whole, .. })
            | Expr::Unary(syn::ExprUnary { expr: whole, .. }) => self.has_unknown_index(whole),
            _ => false,
        }
    }

    /// The same for a receiver, if the method's name shows that it is changed.
    pub(super) fn confirm_receiver(&mut self, call: &ExprMethodCall, receiver: &Value) {
        let name = call.method.to_string();
        if receiver.ty.references() == 0
            && (name.ends_with("_mut") && name != "borrow_mut" || among(&name, MUTATORS))
        {
            self.confirm_element(receiver);
        }
    }

    /// An accessor's calls run as plain code, and are taken to change no float of a parameter. Returns the checks of that.
    pub(super) fn fingerprint_parameters(
        &mut self,
        callee: &Callee,
        args: &[Arg],
        span: Span,
    ) -> Vec<TokenStream> {
        let mut checks = Vec::new();
        let codes = args.iter().map(|arg| match &arg.value {
            ArgValue::Plain(code) => Some(code),
            ArgValue::Callable { .. } => None,
        });
        let Some(codes) = codes
            .collect::<Option<Vec<_>>>()
            .filter(|_| self.is_accessor)
        else {
            return checks;
        };
        for (position, (arg, code)) in args.iter().zip(&codes).enumerate() {
            if !arg.written
                || !arg
                    .shadow
                    .iter()
                    .any(|place| self.parameters.contains(&place.root))
            {
                continue;
            }
            let is_needed = match callee {
                Callee::Method { name, .. }
                    if position == 0 && among(&name.to_string(), "len is_empty") =>
                {
                    continue;
                }
                Callee::Method {
                    name,
                    turbofish: None,
                    ..
                } if position == 0 => {
                    self.evaluate(may_change_receiver(name, &codes), Ty::Discrete)
                        .code
                }
                _ => quote!(true),
            };
            let fingerprint = quote_spanned! {span=> #is_needed.then(|| {
                use __rt::checkpoint::methods::*;
                match &#code { __lent => match (&__rt::Probe::of(__lent)).referent(__lent) {
                    __lent => (&__rt::Probe::of(__lent)).fingerprint(__lent),
                }}
            })};
            let before = self.evaluate(fingerprint.clone(), Ty::Discrete).code;
            checks.push(quote_spanned!(span=> __rt::confirm::unchanged(#before, #fingerprint);));
        }
        checks
    }

    /// Only the sibling knows whether it changes its receiver, so it is told which element to expect.
    pub(super) fn expected_element(&mut self, receiver: &Value) -> Option<TokenStream> {
        let code = &receiver.code;
        let element = quote_spanned!(receiver.span()=> match &#code { __element => (&__rt::Probe::of(__element)).chosen_element(__element) });
        is_behind_unknown_index(receiver).then(|| self.evaluate(element, Ty::Discrete).code)
    }
}

/// An expression for whether a method does not take `&self`. The fallback needs one more borrow than one that does.
fn may_change_receiver(name: &Ident, args: &[&TokenStream]) -> TokenStream {
    let (receiver, args) = (args[0], &args[1..]);
    let parameters = args.iter().map(|_| quote!(_: impl Sized));
    quote!({
        trait __Fallback {
            fn #name(&self, #(#parameters),*) -> __rt::confirm::MayChange { __rt::confirm::MayChange }
        }
        impl<__T: ?Sized> __Fallback for &__T {}
        let mut __result = ::core::option::Option::None;
        if false {
            let __receiver = (&__rt::Probe::of(&#receiver)).referent(&#receiver);
            __result = ::core::option::Option::Some(__rt::Probe::of(&__receiver.#name(#(#args),*)));
            loop {}
        }
        __rt::confirm::may_change(&__result)
    })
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
