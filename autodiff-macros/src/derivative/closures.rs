//! A rule's closures. A sibling receives each in the shape of its mode, and the rule as plain ones:
//! the closure itself, and for those in `through(..)` its `vjp` or `jvp`.

use proc_macro2::TokenStream;
use quote::{format_ident, quote};
use syn::{Error, Ident, Type, WherePredicate, parse_quote};

use crate::expand::entry::quantity::Quantity;
use crate::expand::entry::{Entry, bare_or_tuple};
use crate::expand::ports::{Channel, any_kind, single};
use crate::library_path::runtime;
use crate::mode::Mode;
use crate::signature::{ClosureType, Param, Role, Signature, types};

fn closure_params(signature: &Signature) -> impl Iterator<Item = (&Param, &ClosureType)> {
    signature
        .params
        .iter()
        .filter_map(|param| match &param.role {
            Role::Closure(closure) => Some((param, &**closure)),
            _ => None,
        })
}

pub fn refuse_unsupported(
    signature: &Signature,
    through: &[Ident],
    has_products: bool,
) -> syn::Result<()> {
    let is_closure = |name: &Ident| closure_params(signature).any(|(param, _)| param.name == *name);
    if let Some(name) = through.iter().find(|name| !is_closure(name)) {
        let message = format!(
            "`{name}` is not a closure parameter; for each name in `through`, the rule takes one more parameter at its end"
        );
        return Err(Error::new(name.span(), message));
    }
    for (_, closure) in closure_params(signature) {
        let is_shared = closure
            .bound
            .path
            .segments
            .last()
            .is_some_and(|last| last.ident == "Fn");
        let message = if !has_products || signature.self_ty.is_some() {
            "only a `vjp` or `jvp` rule for a free function can take a closure"
        } else if signature.second_order {
            "a rule that takes a closure has no second derivatives; `differentiate::implicit` has them"
        } else if !is_shared
            || closure
                .inputs
                .iter()
                .any(|ty| types::exclusive_referent(ty).is_some())
        {
            "a rule cannot follow what a closure changes; take an `Fn` without `&mut` parameters"
        } else {
            continue;
        };
        return Err(Error::new_spanned(&closure.bound, message));
    }
    Ok(())
}

/// The bounds of one sibling. Every caller uses the reverse one, so that alone reports a mistake.
pub fn needs(signature: &Signature, mode: Mode) -> Vec<WherePredicate> {
    let rt = runtime();
    let closures = signature
        .closures()
        .into_iter()
        .filter(|_| mode == Mode::Reverse);
    closures
        .map(|ClosureType { env, .. }| parse_quote!(#env: #rt::entry_points::ConstantCaptures))
        .collect()
}

/// The variable that holds the `vjp` or `jvp` of the closure `name`.
pub fn derivative_of(name: &Ident) -> Ident {
    format_ident!("__through_{name}")
}

/// Binds each closure's name to a plain closure, and the derivatives of those in `through`.
pub fn make_plain(signature: &Signature, through: &[Ident], mode: Mode) -> TokenStream {
    let bind = |(param, closure): (&Param, &ClosureType)| {
        let own = signature_of(signature, closure);
        let (name, sibling) = (&param.name, format_ident!("__sibling_{}", param.name));
        let wrapper = Wrapper {
            entry: Entry::new(&own),
            closure,
            sibling: &sibling,
        };
        let derivative = through.contains(name).then(|| {
            let (variable, closure) = (
                derivative_of(name),
                if mode == Mode::Reverse {
                    wrapper.vjp()
                } else {
                    wrapper.jvp()
                },
            );
            quote!(let #variable = #closure;)
        });
        let (borrow, plain) = (
            types::shared_referent(&param.ty).map(|_| quote!(&)),
            wrapper.plain(mode),
        );
        quote!(let #sibling = #name; #derivative let #name = #borrow #plain;)
    };
    closure_params(signature).map(bind).collect()
}

/// The closure as a function of its own.
fn signature_of(signature: &Signature, closure: &ClosureType) -> Signature {
    let param = |(position, ty): (usize, &Type)| {
        let name = format_ident!("__input{position}");
        let role = if types::is_discrete(ty) {
            Role::Constant
        } else {
            Role::Differentiated
        };
        Param {
            pat: parse_quote!(#name),
            name,
            ty: ty.clone(),
            role,
        }
    };
    Signature {
        params: closure.inputs.iter().enumerate().map(param).collect(),
        output: closure.output.clone(),
        ..signature.clone()
    }
}

struct Wrapper<'a> {
    entry: Entry<'a>,
    closure: &'a ClosureType,
    sibling: &'a Ident,
}

impl Wrapper<'_> {
    fn parameters(&self) -> TokenStream {
        let params = self.entry.signature.params.iter();
        params
            .map(|Param { name, ty, .. }| quote!(#name: #ty,))
            .collect()
    }

    /// Calls the sibling. In forward mode, `lender` gives the tangent of each differentiated argument.
    fn call(&self, mode: Mode, lender: impl Fn(&Quantity) -> TokenStream) -> TokenStream {
        let (rt, sibling, signature) = (runtime(), self.sibling, self.entry.signature);
        let arguments: Vec<_> = signature.params.iter().map(|param| &param.name).collect();
        if mode == Mode::Reverse {
            return quote!(#sibling(#(#arguments,)* __call.depth().call()));
        }
        let (env, lenders) = (&self.closure.tangent_env, self.entry.lender_list(lender));
        let ports = signature.ports(&Channel::tangents(any_kind()));
        let positions = (0..arguments.len()).map(syn::Index::from);
        quote!({
            let __ports: (#(#ports,)*) = (#(#rt::port(&#arguments),)*);
            let __outcome = #sibling(
                #(#arguments,)*
                #rt::Call::new(&mut <#env as #rt::Shadow>::zero(), &[]).within(__call.depth()),
                (#(#rt::LentShadow::new(#lenders, &__ports.#positions).get(),)*),
            );
            __outcome
        })
    }

    fn plain(&self, mode: Mode) -> TokenStream {
        let (rt, parameters) = (runtime(), self.parameters());
        let call = self.call(mode, |_| quote!(#rt::nothing()));
        quote!((|#parameters| #call.0))
    }

    fn vjp(&self) -> TokenStream {
        let Self { entry, closure, .. } = self;
        let (rt, single, env) = (runtime(), single(), &closure.env);
        let (parameters, call) = (self.parameters(), self.call(Mode::Reverse, |_| quote!()));
        let (zeros, shape) = (
            entry.each(Quantity::declare_gradient),
            entry.result.zero_gradient(),
        );
        let (cotangent, gradient) = (entry.result.gradient_type(), entry.gradient_type());
        let shadows = entry.each(|quantity| quantity.declare_shadow("adjoint", &single));
        let (seed, lenders) = (
            entry.result.shadow_of(&quote!(&__cotangent), &single),
            entry.lend("adjoint"),
        );
        let gradients = bare_or_tuple(entry.quantities.iter().map(|quantity| {
            let zero = quantity.local("gradient");
            quantity.gradient_in(
                &quote!(::core::clone::Clone::clone(&#zero)),
                &quantity.local("adjoint"),
                &single,
                0,
            )
        }));
        quote!(|#parameters| {
            #zeros
            let (__value, __pullback) = #call;
            let __shape = #shape;
            let __pullback: #rt::alloc::boxed::Box<dyn ::core::ops::Fn(#cotangent) -> #gradient> =
                #rt::alloc::boxed::Box::new(move |__cotangent| {
                    #rt::check_shape("cotangent", "the closure's result", &__shape, &__cotangent);
                    #shadows
                    __pullback.pull(#seed, #lenders, #rt::Call::new(&mut <#env as #rt::Shadow>::zero(), &[]));
                    #gradients
                });
            (__value, __pullback)
        })
    }

    /// It uses the first lane.
    fn jvp(&self) -> TokenStream {
        let (entry, kind) = (&self.entry, any_kind());
        let (parameters, directions) = (self.parameters(), entry.tangent_params());
        let tangents = entry.each(|quantity| quantity.declare_tangent_of(&kind));
        let call = self.call(Mode::Forward, |quantity| {
            let tangent = quantity.local("tangent");
            quote!(&mut #tangent)
        });
        let pushed =
            entry
                .result
                .gradient_in(&entry.result.zero_gradient(), &quote!(__pushed), &kind, 0);
        quote!(|#parameters #directions| {
            #tangents
            let (__value, mut __pushed) = #call;
            let __pushed = #pushed;
            (__value, __pushed)
        })
    }
}
