//! Calls that may reach an annotated impl of `From`, `FromIterator`, `Sum`, `Product` or `AsRef`.

use proc_macro2::{Span, TokenStream};
use quote::{format_ident, quote, quote_spanned};
use syn::{ExprMethodCall, ExprPath, Ident, Result, spanned::Spanned};

use crate::ir::{Callee, FlowKind, Locate, Locator, Step, Stmt, Ty};
use crate::lower::builder::std_copies::if_derived;
use crate::lower::context::Lower;
use crate::lower::iterators::lookahead::cannot_collect;
use crate::lower::model::scope::Stream;
use crate::lower::model::value::Value;
use crate::lower::state::marks::Mark;
use crate::lower::syntax::forms::given_type;
use crate::neighbours::{annotated_impls, has_inherent};
use crate::signature::{OwnerKind, types};

impl Lower<'_> {
    /// `receiver.into()` or `receiver.as_ref()`, unless that is surely std's.
    pub fn conversion(&mut self, call: &ExprMethodCall, receiver: &Value) -> Option<Value> {
        let (name, span, code) = (&call.method, call.method.span(), &receiver.code);
        if !receiver.is_active() || !call.args.is_empty() {
            return None;
        }
        let parameter = self.parameter_type(receiver);
        let target = parameter
            .and_then(|ty| self.signature.converted_to(ty))
            .cloned();
        if name == "into" && (target.is_some() || !annotated_impls("From").is_empty()) {
            let made = target.as_ref().map_or(quote!(_), |ty| quote!(#ty));
            let making = quote_spanned!(span=> __rt::Making::<_, #made>::ANY);
            return Some(self.made(
                "From",
                receiver.clone(),
                making,
                |it| quote_spanned!(span=> #it.#name()),
                span,
            ));
        }
        let is_bounded =
            parameter.is_some_and(|ty| self.signature.lent_elements(types::referent(ty)).is_some());
        if name != "as_ref"
            || is_bounded
            || !receiver.ty.is_unknown()
            || annotated_impls("AsRef").is_empty()
        {
            return None;
        }
        let locator = self.ir.temporary("at", Ty::Unknown, span);
        let base = quote_spanned!(span=> (&__rt::Probe::of(&#code)).lender(&#code));
        let by = Locator::Index {
            base,
            index: quote!(__rt::AsLent),
            span,
        };
        self.ir.stmts.push(Stmt::Locate(Locate { locator, by }));
        let part =
            self.ir
                .whole(receiver.clone())
                .part(Step::Located(locator), quote!(), Ty::Unknown);
        let lent =
            quote_spanned!(span=> (&__rt::Probe::of(&#code)).confirm_lent(&#code, #code.#name()));
        let lent = self.ir.derived(lent, Ty::Unknown, part, FlowKind::Copy);
        self.ir.confirm_lending(receiver, &lent, span);
        Some(lent)
    }

    /// A compile error if `into` or `try_into` is a method of the receiver's own, and not std's.
    pub fn check_is_std_into(&mut self, name: &Ident, receiver: &Value) {
        if !receiver.is_active()
            || !receiver.ty.is_unknown()
            || name != "into" && name != "try_into"
        {
            return;
        }
        // A bound's `into` would fail the check too, so in generic code it is only for derived types.
        let (own, owner) = (&self.signature.generics, &self.signature.owner);
        let has_bounds = matches!(owner.kind, OwnerKind::Trait | OwnerKind::Unseen)
            || own
                .type_params()
                .chain(owner.generics.type_params())
                .next()
                .is_some();
        let (span, takes) = (name.span(), format_ident!("takes_{name}"));
        let mut bounds = self.signature.bounds.iter();
        let check = |code| quote_spanned!(span=> __rt::confirm::#takes(&#code)(#code.#name()));
        let check = if !has_bounds || has_inherent(name) {
            check(receiver.code.clone())
        } else if name == "into"
            && !bounds.any(|it| it.by.ident == "Into" && types::ident(&it.on).is_none())
        {
            let (suspect, check) = (
                if_derived(receiver, span),
                check(quote_spanned!(span=> __receiver)),
            );
            quote_spanned!(span=> let __receiver = #suspect.stand_in(); #check)
        } else {
            return;
        };
        self.ir
            .emit_plain(quote_spanned!(span=> if false { #check }));
    }

    pub fn parameter_type(&self, value: &Value) -> Option<&syn::Type> {
        let position = self.marks[Mark::Parameter]
            .iter()
            .position(|&var| value.var == Some(var))?;
        Some(&self.signature.params[position].ty)
    }

    pub fn has_own_from(&self, owner: &str) -> bool {
        let own = self
            .signature
            .self_ty
            .as_ref()
            .and_then(types::last_segment);
        let owner = own
            .filter(|_| owner == "Self")
            .map_or(owner.to_owned(), |it| it.ident.to_string());
        annotated_impls("From").contains(&owner)
    }

    /// `Type::from(value)`
    pub fn made_from(&mut self, path: &ExprPath, value: Value) -> Value {
        let (span, value) = (path.span(), self.ir.keep(value));
        let code = &value.code;
        if !value.is_active() {
            return self
                .ir
                .evaluate(quote_spanned!(span=> #path(#code)), Ty::Unknown);
        }
        self.ir
            .emit_plain(quote_spanned!(span=> __rt::confirm::is_from(#path, &#code);));
        let making = quote_spanned!(span=> __rt::Making::as_by(#path, &#code));
        self.made(
            "From",
            value,
            making,
            |it| quote_spanned!(span=> #path(#it)),
            span,
        )
    }

    /// `sum`, `product` or `collect`, if the result may be of a type parameter, or of a type with an annotated impl of that.
    pub fn own_total(
        &mut self,
        items: &Stream,
        call: &ExprMethodCall,
        expected: &Ty,
    ) -> Result<Option<Value>> {
        let (name, span, turbofish) = (&call.method, call.method.span(), &call.turbofish);
        let (operator, taker) = match &*name.to_string() {
            "sum" => ("Sum", "sum"),
            "product" => ("Product", "product"),
            _ => ("FromIterator", "from_iter"),
        };
        let is_own = match (
            given_type(call).and_then(types::last_segment),
            annotated_impls(operator),
        ) {
            (Some(given), all) => all
                .iter()
                .any(|it| given.ident == it || given.ident == "Self"),
            (None, all) => !all.is_empty() && *expected == Ty::Unknown,
        };
        let is_summed = |ty: &syn::Type| name == "sum" && self.signature.is_summed(ty);
        let is_generic = match given_type(call) {
            Some(given) => is_summed(given),
            None => {
                *expected == Ty::Unknown && self.signature.bounds.iter().any(|it| is_summed(&it.on))
            }
        };
        if !is_own && !is_generic {
            return Ok(None);
        }
        // The impl may stop early, or ask again after a `None`.
        let obstacle = self.obstacle_to_collecting(items).or(match () {
            _ if items.supply.acts => Some(("may change a variable", "`collect` it first")),
            _ if items.may_resume() => Some(("may go on after a `None`", "add `fuse()`")),
            _ => None,
        });
        match obstacle {
            // The usual sum takes only numbers, and the usual `collect` only std's sequences.
            Some(_) if given_type(call).is_none() => return Ok(None),
            Some(obstacle) => return Err(cannot_collect(items, obstacle)),
            None => {}
        }
        let items = &self.with_exact_length(items.clone(), vec![taker.to_owned()])?;
        let all = self.collect_ahead(items)?;
        let code = &all.code;
        let all = self.ir.derived(
            quote_spanned!(span=> #code.into_iter()),
            Ty::Unknown,
            all.clone(),
            FlowKind::Move,
        );
        let plain = |it: &TokenStream| quote_spanned!(span=> #it.#name #turbofish());
        if !all.is_active() {
            return Ok(Some(self.ir.evaluate(plain(&all.code), Ty::Unknown)));
        }
        let given = given_type(call).map_or(quote!(_), |ty| quote!(#ty));
        let making = quote_spanned!(span=> __rt::Making::<_, #given>::ANY);
        Ok(Some(self.made(operator, all, making, plain, span)))
    }

    fn made(
        &mut self,
        operator: &str,
        operand: Value,
        making: TokenStream,
        plain: impl Fn(&TokenStream) -> TokenStream,
        span: Span,
    ) -> Value {
        let (marker, operand) = (Ident::new(operator, span), self.ir.whole(operand));
        let making = quote_spanned!(span=> ::core::convert::identity::<__rt::Making<__rt::op::#marker, _>>(#making));
        let making = Value {
            fresh: false,
            ..self.ir.evaluate(making, Ty::Discrete)
        };
        let (token, plain) = (making.code.clone(), plain(&operand.code));
        let result = self.call_sibling(
            Callee::Operator(marker),
            vec![operand, making],
            Some(plain),
            span,
        );
        let code = &result.code;
        self.ir
            .emit_plain(quote_spanned!(span=> #token.made(&#code);));
        result
    }
}
