//! Checks of calls and of indexing that depend on the body around them.

use proc_macro2::{Span, TokenStream};
use quote::{ToTokens, quote, quote_spanned};
use syn::{Expr, Ident, Pat, spanned::Spanned};

use crate::ir::{Arg, Callee, Ty};
use crate::known::{Fact, StdFunction};
use crate::lower::context::Lower;
use crate::lower::model::scope::Binding;
use crate::lower::model::value::{Goal, Value};
use crate::lower::state::marks::Mark;
use crate::lower::syntax::forms::bare;
use crate::lower::syntax::uses::Uses;
use crate::signature::{Role, types};

impl Lower<'_> {
    /// A closure or a function, as the plain call has it. With that, rustc can tell which function the call would run.
    pub fn plain_callable(&mut self, callable: &Expr) -> TokenStream {
        let (span, binding) = (callable.span(), self.scope.binding_of(callable).cloned());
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
            && !crate::checkpoint_marks::are_in(written.to_token_stream())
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

    /// The same, for the items that an iterator owns. They are out of reach by the time that it is cloned.
    pub fn confirm_cloning_with_iterator(&mut self, items: &Value, span: Span) {
        let may_clone = |word: &str| types::mentions(self.body, &Ident::new(word, span));
        if items.ty.has_unknown() && StdFunction::CLONING_ITERATORS.into_iter().any(may_clone) {
            self.ir.confirm_cloning(items, span);
        }
    }

    /// Reads the right side of an assignment now if need be. It may borrow what [`Self::confirm_element`] does.
    pub fn before_target(&mut self, value: Value, target: &Expr) -> Value {
        if value.var.is_none() && self.has_unknown_index(target) {
            self.ir.keep(value)
        } else {
            self.before(value, &[target])
        }
    }

    fn has_unknown_index(&self, place: &Expr) -> bool {
        match bare(place) {
            Expr::Index(index) => {
                !self.infer(&index.expr).is_sequence()
                    || !self.types().is_position(&index.index)
                    || self.has_unknown_index(&index.expr)
            }
            Expr::Field(syn::ExprField { base: whole, .. })
            | Expr::Unary(syn::ExprUnary { expr: whole, .. }) => self.has_unknown_index(whole),
            _ => false,
        }
    }

    /// An accessor's calls run as plain code, and are taken to change no float of a parameter. Returns the checks of that.
    pub fn fingerprint_parameters(
        &mut self,
        callee: &Callee,
        args: &[Arg],
        span: Span,
    ) -> Vec<TokenStream> {
        let mut checks = Vec::new();
        let codes = args.iter().map(Arg::plain);
        let Some(codes) = codes
            .collect::<Option<Vec<_>>>()
            .filter(|_| self.goal == Goal::Place)
        else {
            return checks;
        };
        for (position, (arg, code)) in args.iter().zip(&codes).enumerate() {
            if !arg.written
                || !arg
                    .shadow
                    .iter()
                    .any(|place| self.marks.has(Mark::Parameter, place.root))
            {
                continue;
            }
            let is_needed = match callee {
                Callee::Method { name, .. } if position == 0 && Fact::Length.holds_for(name) => {
                    continue;
                }
                Callee::Method {
                    name,
                    turbofish: None,
                    ..
                } if position == 0 => {
                    self.ir
                        .evaluate(may_change_receiver(name, &codes), Ty::Discrete)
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
            let before = self.ir.evaluate(fingerprint.clone(), Ty::Discrete).code;
            checks.push(quote_spanned!(span=> __rt::confirm::unchanged(#before, #fingerprint);));
        }
        checks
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
