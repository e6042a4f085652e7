//! The entry points on a twin: `grad`, `vjp`, `jvp` and the rest. Each converts between gradients
//! and shadows around one call of a sibling.

mod arguments;
mod check;
mod fast;
mod losses;
mod matrices;
pub mod quantity;
mod second_order;
mod sparse;
mod trace;

use proc_macro2::{Span, TokenStream};
use quote::{format_ident, quote};
use syn::{Generics, Ident, WherePredicate, parse_quote};

use super::ports::single;
use super::{bounds, names};
use crate::library_path::runtime;
use crate::mode::Mode;
use crate::signature::{ClosureType, Signature, value_params};
pub use fast::{Shortcuts, may_be_fast};
use quantity::Quantity;

/// `function` is absent for a hand-written rule.
pub fn points(
    signature: &Signature,
    function: Option<&syn::ItemFn>,
    outlined: Option<&TokenStream>,
) -> TokenStream {
    if !arguments::can_adapt_closures(signature) {
        return TokenStream::new();
    }
    let entry = Entry {
        function,
        outlined,
        ..Entry::new(signature)
    };
    [
        entry.plain_function(),
        entry.fast_path(),
        entry.grad(),
        entry.vjp(),
        entry.jvp(),
        entry.hvp(),
        entry.pushing_function(),
        entry.jacobian(),
        entry.hessian(),
        entry.sparse_jacobian(),
        entry.sparse_hessian(),
        entry.check(),
    ]
    .into_iter()
    .chain(cfg!(feature = "inspect").then(|| {
        let (rt, trace) = (&entry.rt, entry.trace());
        quote!(#rt::if_inspect! {{ #trace } else {}})
    }))
    .collect()
}

pub struct Entry<'a> {
    pub signature: &'a Signature,
    /// The differentiated parameters.
    pub quantities: Vec<Quantity<'a>>,
    pub result: Quantity<'a>,
    function: Option<&'a syn::ItemFn>,
    /// The value of `FAST_PATH`, if its loops have a function of their own.
    outlined: Option<&'a TokenStream>,
    rt: TokenStream,
}

/// One item alone, several as a tuple.
pub fn bare_or_tuple(items: impl IntoIterator<Item = TokenStream>) -> TokenStream {
    match &items.into_iter().collect::<Vec<_>>()[..] {
        [only] => only.clone(),
        items => quote!((#(#items),*)),
    }
}

impl<'a> Entry<'a> {
    pub fn new(signature: &'a Signature) -> Self {
        Self {
            signature,
            quantities: Quantity::of_params(signature),
            result: Quantity::of_result(signature),
            function: None,
            outlined: None,
            rt: runtime(),
        }
    }

    /// The concatenation of `code` for every differentiated parameter.
    pub fn each(&self, code: impl Fn(&Quantity<'a>) -> TokenStream) -> TokenStream {
        self.quantities.iter().map(code).collect()
    }

    pub fn gradient_type(&self) -> TokenStream {
        bare_or_tuple(self.quantities.iter().map(Quantity::gradient_type))
    }

    pub fn gradients(&self) -> TokenStream {
        bare_or_tuple(
            self.quantities
                .iter()
                .map(|quantity| quantity.local("gradient")),
        )
    }

    /// A bound that is checked where the entry point is called, not where it is declared.
    pub fn needs_scalar(&self) -> WherePredicate {
        let (rt, output) = (&self.rt, self.signature.owned(&self.signature.output));
        parse_quote!(for<'__deferred> #output: #rt::entry_points::Scalar)
    }

    fn needs_second_order(&self) -> Option<WherePredicate> {
        let (rt, function) = (&self.rt, names::function(self.signature));
        let missing = parse_quote!(for<'__deferred> #function: #rt::entry_points::SecondOrder);
        (!self.signature.second_order).then_some(missing)
    }

    pub fn generics(&self, kinds: &[TokenStream], needs: Vec<WherePredicate>) -> Generics {
        let mut generics = bounds::differentiable(self.signature, kinds);
        let predicates = &mut generics.make_where_clause().predicates;
        predicates.extend(needs);
        for closure in self.signature.closures() {
            let (generic, bound) = (&closure.generic, &closure.bound);
            predicates.push(parse_quote!(#generic: #bound));
        }
        generics
    }

    /// An entry point that takes the function's arguments and then `extra`.
    fn function(
        &self,
        name: &str,
        generics: &Generics,
        extra: TokenStream,
        output: TokenStream,
        body: TokenStream,
    ) -> TokenStream {
        let name = Ident::new(name, Span::call_site());
        let inputs = self.signature.params.iter().map(|param| {
            let (name, ty) = (&param.name, &param.ty);
            quote!(mut #name: #ty)
        });
        let where_clause = &generics.where_clause;
        quote! {
            #[inline]
            #[track_caller]
            pub fn #name #generics(#(#inputs,)* #extra) -> #output #where_clause { #body }
        }
    }

    /// Calls another entry point with the same arguments, and then `extra`.
    fn delegate(&self, name: &str, extra: TokenStream) -> TokenStream {
        let name = Ident::new(name, Span::call_site());
        let explicit = value_params(&self.signature.generics);
        let arguments = self.signature.params.iter().map(|param| &param.name);
        quote!(Self::#name::<#(#explicit),*>(#(#arguments,)* #extra))
    }

    /// The plain function, under a name that none of its parameters can hide.
    fn plain_function(&self) -> TokenStream {
        let generics = &self.generics(&[single()], Vec::new());
        let Signature {
            name,
            params,
            output,
            ..
        } = self.signature;
        let arguments: Vec<_> = (0..params.len())
            .map(|at| format_ident!("__{at}"))
            .collect();
        // A parameter written as `fn(..)` or `&dyn Fn` is generic here, and no longer fits it.
        let is_rewritten = |closure: &&ClosureType| closure.generic.to_string().starts_with("__");
        let call = if self.signature.closures().iter().any(is_rewritten) {
            let explicit = value_params(generics);
            quote!(Self::vjp::<#(#explicit),*>(#(#arguments),*).0)
        } else {
            let mut explicit = value_params(generics);
            explicit.retain(|name| !name.to_string().starts_with("__"));
            quote!(#name::<#(#explicit),*>(#(#arguments),*))
        };
        let (types, where_clause) = (params.iter().map(|param| &param.ty), &generics.where_clause);
        quote! {
            #[inline]
            fn __value #generics(#(#arguments: #types),*) -> #output #where_clause { #call }
        }
    }

    fn grad(&self) -> TokenStream {
        let (single, output) = (single(), &self.signature.output);
        let generics = self.generics(std::slice::from_ref(&single), vec![self.needs_loss()]);
        let (gradient_type, gradients) = (self.gradient_type(), self.gradients());
        let buffer_params = self.each(|quantity| {
            let (buffer, ty) = (quantity.local("buffer"), quantity.buffer_type());
            quote!(#buffer: &mut #ty,)
        });

        let keep = self.keep();
        let call = self.call_general(Mode::Reverse, &single, None);
        let shadows = self.each(|quantity| {
            if quantity.lends_its_buffer() {
                quote!()
            } else {
                quantity.declare_shadow("adjoint", &single)
            }
        });
        let lenders = self.lenders(|quantity| {
            let place = quantity.local(if quantity.lends_its_buffer() {
                "buffer"
            } else {
                "adjoint"
            });
            if quantity.lends_its_buffer() {
                place
            } else {
                quote!(&mut #place)
            }
        });
        let collect = self.each(|quantity| {
            let read =
                quantity.add_to_buffer(&quantity.local("buffer"), &quantity.local("adjoint"));
            if quantity.lends_its_buffer() {
                quote!()
            } else {
                read
            }
        });
        let pull = self.pull_loss(&single, &lenders, &collect);
        let fast = self.fast().ok().and_then(|fast| fast.try_gradient());
        let accumulate = quote! {
            #fast #keep
            let (__value, __pullback) = #call;
            #shadows #pull
            __value
        };

        let checks = self.each(|quantity| {
            let buffer = quantity.local("buffer");
            quantity.check_shape("buffer", &quote!(*#buffer))
        });
        let pass_on = self.delegate(
            "__accumulate",
            self.each(|quantity| {
                let buffer = quantity.local("buffer");
                quote!(#buffer,)
            }),
        );
        let zeros = self.each(Quantity::declare_gradient);
        let fill = self.delegate(
            "__accumulate",
            self.each(|quantity| {
                let gradient = quantity.local("gradient");
                quote!(&mut #gradient,)
            }),
        );
        let (scalar, both) = (
            self.scalar_type(),
            self.or_failure(quote!((__value, #gradients))),
        );
        let gradient_alone = if self.may_fail() {
            let gradients = self.or_failure(gradients);
            quote!(#zeros let __value = #fill; #gradients)
        } else {
            let both = self.delegate("value_and_grad", quote!());
            quote!(#both.1)
        };
        [
            self.function(
                "__accumulate",
                &self.generics(std::slice::from_ref(&single), Vec::new()),
                buffer_params.clone(),
                quote!(#output),
                accumulate,
            ),
            self.function(
                "grad_into",
                &generics,
                buffer_params,
                quote!(#output),
                quote!(#checks #pass_on),
            ),
            self.function(
                "value_and_grad",
                &generics,
                quote!(),
                self.type_or_failure(quote!((#scalar, #gradient_type))),
                quote!(#zeros let __value = #fill; #both),
            ),
            self.function(
                "grad",
                &generics,
                quote!(),
                self.type_or_failure(gradient_type),
                gradient_alone,
            ),
        ]
        .into_iter()
        .collect()
    }

    /// Keeps no argument, so that the pullback borrows nothing.
    fn vjp(&self) -> TokenStream {
        let (rt, single, output) = (&self.rt, single(), &self.signature.output);
        let generics = self.generics(std::slice::from_ref(&single), Vec::new());
        let (cotangent_type, gradient_type) = (self.result.gradient_type(), self.gradient_type());
        let captured = value_params(&generics);
        let returned = quote! {
            (#output, impl ::core::ops::Fn(#cotangent_type) -> #gradient_type + use<#(#captured),*>)
        };

        let zeros = self.each(Quantity::declare_gradient);
        let (call, context) = (self.call(Mode::Reverse, &single, None), self.context());
        let result_zero = self.result.zero_gradient();
        let name = self.signature.name.to_string();
        let seed = self.result.shadow_of(&quote!(&__cotangent), &single);
        let shadows = self.each(|quantity| quantity.declare_shadow("adjoint", &single));
        let lenders = self.lend("adjoint");
        let gradients = bare_or_tuple(self.quantities.iter().map(|quantity| {
            let zero = quantity.local("gradient");
            quantity.gradient_in(
                &quote!(::core::clone::Clone::clone(&#zero)),
                &quantity.local("adjoint"),
                &single,
                0,
            )
        }));
        let body = quote! {
            #zeros
            let __kept: [#rt::Kept<'_>; 0] = [];
            let (__value, __pullback) = #call;
            let (__shape, __pullback) = (#result_zero, __pullback.erased());
            (__value, move |__cotangent: #cotangent_type| {
                #rt::check_shape("cotangent", #name, &__shape, &__cotangent);
                let __kept: [#rt::Kept<'_>; 0] = [];
                #shadows
                __pullback.pull(#seed, #lenders, #context);
                #gradients
            })
        };
        self.function("vjp", &generics, quote!(), returned, body)
    }

    pub fn tangent_params(&self) -> TokenStream {
        self.each(|quantity| {
            let (direction, ty) = (quantity.local("direction"), quantity.tangent_type());
            quote!(#direction: #ty,)
        })
    }

    fn jvp(&self) -> TokenStream {
        let (single, output) = (single(), &self.signature.output);
        let generics = self.generics(std::slice::from_ref(&single), Vec::new());
        let (rt, tangents) = (&self.rt, self.each(Quantity::declare_tangent));
        let call = self.call_general(Mode::Forward, &single, Some(self.lend("tangent")));
        let pushed =
            self.result
                .gradient_in(&self.result.zero_gradient(), &quote!(__pushed), &single, 0);
        let fast = self.fast().ok().and_then(|fast| fast.try_tangent());
        let body = quote! {
            #fast #tangents
            let __kept: [#rt::Kept<'_>; 0] = [];
            let (__value, mut __pushed) = #call;
            let __pushed = #pushed;
            (__value, __pushed)
        };
        let tangent_type = self.result.gradient_type();
        self.function(
            "jvp",
            &generics,
            self.tangent_params(),
            quote!((#output, #tangent_type)),
            body,
        )
    }
}
