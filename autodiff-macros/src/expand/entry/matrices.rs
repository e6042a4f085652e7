//! `jacobian` and `hessian`, which may run the function several times.

use proc_macro2::{Span, TokenStream};
use quote::quote;
use syn::{Lifetime, Type, WherePredicate, parse_quote};

use super::Entry;
use super::quantity::{Quantity, inputs_type, nested_pairs};
use crate::expand::ports::{any_kind, dual, single};
use crate::mode::Mode;
use crate::signature::{Param, types, value_params};

impl Entry<'_> {
    pub(super) fn jacobian(&self) -> TokenStream {
        let (rt, signature, single) = (&self.rt, self.signature, single());
        let lanes = quote!(#rt::Lanes);
        let (inputs, result, float) = (
            inputs_type(&self.quantities),
            self.result.owned_type(),
            self.float(),
        );
        if signature.is_float(&signature.output) {
            let (grad, gradients) = (self.delegate("grad", quote!()), self.gradients());
            let nested = nested_pairs(&self.quantities, |quantity| quantity.local("gradient"));
            let body = quote!(let #gradients = #grad; #rt::entry_points::row(&#nested));
            let generics = self.generics(&[single], Vec::new());
            return self.function(
                "jacobian",
                &generics,
                quote!(),
                quote!(#rt::Matrix<#float>),
                body,
            );
        }
        let zeros = nested_pairs(&self.quantities, Quantity::zero_gradient);
        let result_zero = self.result.zero_gradient();
        let (keep, context) = (self.keep(), self.context());
        let (shadows, lenders) = self.borrowed_shadows("shadow");

        let reverse = self.call(Mode::Reverse, &single, None);
        let by_rows = quote! {
            let (__value, __pullback) = #reverse;
            #rt::entry_points::jacobian_by_rows::<#inputs, #result, #float>(&__inputs, &#result_zero, |__seed, #shadows| {
                __pullback.pull(__seed, #lenders, #context)
            })
        };
        let has_one_way = !signature.closures().is_empty();
        let (needs, body) = match self.needs_clones() {
            Some(needs) if !has_one_way => {
                let plain = self.delegate("__value", quote!());
                let (save, restore) = (self.save_arguments(), self.restore_arguments());
                let forward = self.push(&lanes);
                let body = quote! {
                    #save
                    let __output = { let __value = #plain; #result_zero };
                    if #rt::leaf_count(&__output) <= #rt::leaf_count(&__inputs) {
                        #restore
                        #by_rows
                    } else {
                        #rt::entry_points::jacobian_by_columns::<#inputs, #result, #float>(&__inputs, &__output, |__shadows| {
                            #restore
                            #forward.1
                        })
                    }
                };
                (needs, body)
            }
            _ => (Vec::new(), by_rows),
        };
        let generics = self.generics(&[single, lanes], needs);
        let fast = |entries| self.fast().ok().and_then(|fast| fast.try_jacobian(entries));
        let (fresh, lent) = (
            fast(quote!(#rt::fast::NewMatrix)),
            fast(quote!(&mut *__entries)),
        );
        let body = quote!(#fresh let __inputs = #zeros; #keep #body);
        let whole = self.delegate("jacobian", quote!());
        let functions = [
            self.function(
                "jacobian",
                &generics,
                quote!(),
                quote!(#rt::Matrix<#float>),
                body,
            ),
            self.function(
                "jacobian_into",
                &generics,
                quote!(__entries: &mut [#float]),
                quote!(()),
                quote!(#lent #rt::fast::copy_matrix(#whole, __entries)),
            ),
        ];
        functions.into_iter().collect()
    }

    /// `__push`: the forward sibling on `Inputs::Shadows`, which gives the result's zero gradient and
    /// its tangent. Jacobians need it in several kinds, and this way rustc checks it once.
    pub(super) fn pushing_function(&self) -> TokenStream {
        let is_float = self.signature.is_float(&self.signature.output);
        if is_float && !self.signature.second_order || !self.signature.closures().is_empty() {
            return TokenStream::new();
        }
        let (rt, kind, inputs) = (&self.rt, any_kind(), inputs_type(&self.quantities));
        let mut generics = self.generics(std::slice::from_ref(&kind), Vec::new());
        generics.params.push(parse_quote!(#kind: #rt::Kind));
        let (shadows, lenders) = self.borrowed_shadows("shadow");
        let (keep, call) = (
            self.keep(),
            self.call_general(Mode::Forward, &kind, Some(lenders)),
        );
        let (gradient, tangent, zero) = (
            self.result.gradient_type(),
            self.result.shadow_type(&kind),
            self.result.zero_gradient(),
        );
        self.function(
            "__push",
            &generics,
            quote!(#shadows: &mut <#inputs as #rt::entry_points::Inputs>::Shadows<#kind>),
            quote!((#gradient, #tangent)),
            quote!(#keep let (__value, __pushed) = #call; (#zero, __pushed)),
        )
    }

    /// Calls it on `__shadows`.
    pub(super) fn push(&self, kind: &TokenStream) -> TokenStream {
        let explicit = value_params(&self.signature.generics);
        let arguments = self.signature.params.iter().map(|param| &param.name);
        quote!(Self::__push::<#(#explicit,)* #kind>(#(#arguments,)* __shadows))
    }

    pub(super) fn hessian(&self) -> TokenStream {
        let (rt, single, float) = (&self.rt, single(), self.float());
        let (kinds, matrix) = ([single.clone(), dual()], quote!(#rt::Matrix<#float>));
        if let Some(missing) = self.needs_second_order() {
            let generics = self.generics(&kinds, vec![missing]);
            return self.function("hessian", &generics, quote!(), matrix, quote!(#rt::never()));
        }
        let Some(mut needs) = self.needs_clones() else {
            return TokenStream::new();
        };
        needs.push(self.needs_loss());

        let (inputs, zeros) = (
            inputs_type(&self.quantities),
            nested_pairs(&self.quantities, Quantity::zero_gradient),
        );
        let keep = self.keep();
        let (save, restore) = (self.save_arguments(), self.restore_arguments());
        let (tangents, tangent_lenders) = self.borrowed_shadows("tangent");
        let (adjoints, adjoint_lenders) = self.borrowed_shadows("adjoint");
        let second = self.call_general(Mode::Second, &single, Some(tangent_lenders));
        let pull = self.pull_loss(&dual(), &adjoint_lenders, &quote!());
        let assemble = self.after_one_plain_call(quote! {
            #rt::entry_points::hessian::<#inputs, #float>(&__inputs, |#tangents, #adjoints| {
                #restore
                let (__value, _, __pullback) = #second;
                #pull
            })
        });
        let fast = self.fast().ok().and_then(|fast| fast.try_hessian(&float));
        let body = quote!(#fast let __inputs = #zeros; #keep #save #assemble);
        self.function(
            "hessian",
            &self.generics(&kinds, needs),
            quote!(),
            self.type_or_failure(matrix),
            body,
        )
    }

    /// `products` runs on clones. A call before it finds any failure, and leaves `&mut` arguments as they should be.
    pub(super) fn after_one_plain_call(&self, products: TokenStream) -> TokenStream {
        if !self.mutates() && !self.may_fail() {
            return products;
        }
        let (call, products) = (
            self.call(Mode::Reverse, &single(), None),
            self.or_failure(products),
        );
        let keep = self.keep();
        quote!(let __value = { #keep #call.0 }; #products)
    }

    /// A pattern for borrowed `Inputs::Shadows`, and the lenders that it binds.
    pub fn borrowed_shadows(&self, purpose: &str) -> (TokenStream, TokenStream) {
        let pattern = nested_pairs(&self.quantities, |quantity| quantity.local(purpose));
        (pattern, self.lenders(|quantity| quantity.local(purpose)))
    }

    /// The entries' type: the first float that the result, or else a parameter, is written with.
    pub fn float(&self) -> Type {
        let mut written = [&self.result].into_iter().chain(&self.quantities);
        let found =
            written.find_map(|quantity| types::find(quantity.ty, |ty| self.signature.is_float(ty)));
        found.cloned().unwrap_or_else(|| parse_quote!(f64))
    }

    /// The parameters that a run uses up or changes, with the type of what has to be cloned.
    fn consumed(&self) -> impl Iterator<Item = (usize, &Param, &Type)> {
        let params = self.signature.params.iter().enumerate();
        params
            .filter(|(_, param)| types::shared_referent(&param.ty).is_none())
            .map(|(position, param)| {
                (
                    position,
                    param,
                    types::exclusive_referent(&param.ty).unwrap_or(&param.ty),
                )
            })
    }

    /// The bounds for running the function again, unless one of them cannot even be written.
    pub fn needs_clones(&self) -> Option<Vec<WherePredicate>> {
        self.consumed().map(|(_, _, ty)| needs_clone(ty)).collect()
    }

    pub fn mutates(&self) -> bool {
        let mut params = self.signature.params.iter();
        params.any(|param| types::exclusive_referent(&param.ty).is_some())
    }

    pub fn save_arguments(&self) -> TokenStream {
        let save = |(position, param, ty): (usize, &Param, &Type)| {
            let (name, saved) = (&param.name, quote::format_ident!("__saved{position}"));
            match ty {
                Type::Slice(_) => quote!(let #saved = #name.to_vec();),
                _ => quote!(let #saved = <#ty as ::core::clone::Clone>::clone(&#name);),
            }
        };
        self.consumed().map(save).collect()
    }

    /// Shadows the consumed arguments by clones of what they were on entry.
    pub fn restore_arguments(&self) -> TokenStream {
        let restore = |(position, param, ty): (usize, &Param, &Type)| {
            let (name, saved) = (&param.name, quote::format_ident!("__saved{position}"));
            let clone = quote!(::core::clone::Clone::clone(&#saved));
            match types::exclusive_referent(&param.ty) {
                Some(_) => quote!(let mut #name = #clone; let #name: &mut #ty = &mut #name;),
                None => quote!(let mut #name = #clone;),
            }
        };
        self.consumed().map(restore).collect()
    }
}

/// A bound for copying a `ty`, which is checked only where the entry point is called.
fn needs_clone(ty: &Type) -> Option<WherePredicate> {
    let mut ty = match ty {
        Type::TraitObject(_) => return None,
        Type::Slice(slice) => (*slice.elem).clone(),
        other => other.clone(),
    };
    let deferred = Lifetime::new("'__deferred", Span::call_site());
    crate::foreign::set_view_lifetimes(&mut ty, &deferred);
    types::edit_lifetimes(&mut ty, &mut |lifetime| {
        if lifetime.ident == "_" {
            *lifetime = deferred.clone();
        }
    });
    Some(parse_quote!(for<'__deferred> #ty: ::core::clone::Clone))
}
