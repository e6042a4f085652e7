//! How a sibling tries the fast code, so that a function stays fast when general code calls it.

use proc_macro2::TokenStream;
use quote::quote;
use syn::ItemFn;

use super::{Fast, Returns, local};
use crate::expand::entry::Entry;
use crate::expand::entry::quantity::{Quantity, nested_pairs};
use crate::expand::ports::{any_kind, dual, single};
use crate::library_path::runtime;
use crate::mode::Mode;
use crate::signature::Signature;

/// For each mode, an expression that may give what its sibling returns, with any pullback erased.
#[derive(Default)]
pub struct Shortcuts {
    reverse: Option<TokenStream>,
    forward: Option<TokenStream>,
    second: Option<TokenStream>,
}

impl Shortcuts {
    pub fn new(signature: &Signature, function: &ItemFn) -> Self {
        let entry = Entry {
            function: Some(function),
            ..Entry::new(signature)
        };
        let Ok(fast) = entry.fast() else {
            return Self::default();
        };
        // One gradient is the whole derivative only if one number is all that comes out.
        let is_scalar = fast.has_gradient() && fast.written.is_empty();
        Self {
            reverse: is_scalar.then(|| fast.if_it_repays(None, fast.reverse())),
            forward: fast
                .has_tangent()
                .then(|| fast.if_it_repays(Some(any_kind()), fast.forward())),
            second: (is_scalar && fast.has_product() && matches!(fast.returns, Returns::Number))
                .then(|| fast.if_it_repays(None, fast.second())),
        }
    }

    /// For siblings that also take derivatives at `positions`, which the fast code holds constant.
    pub fn if_constant(self, positions: &[usize]) -> Self {
        if positions.is_empty() {
            return self;
        }
        let (rt, positions) = (runtime(), positions.iter().copied().map(syn::Index::from));
        let are_constant = quote!(#(#rt::fast::is_constant(&*__tangents.#positions, &__tangent_ports.#positions))&&*);
        Self {
            forward: self
                .forward
                .map(|attempt| quote!(if #are_constant { #attempt } else { #rt::None })),
            ..Self::default()
        }
    }

    pub fn of(&self, mode: Mode) -> Option<&TokenStream> {
        match mode {
            Mode::Reverse => self.reverse.as_ref(),
            Mode::Forward => self.forward.as_ref(),
            Mode::Second => self.second.as_ref(),
        }
    }
}

impl Fast<'_> {
    /// `kind` is that of the tangents, where the caller chooses it.
    fn if_it_repays(&self, kind: Option<TokenStream>, attempt: TokenStream) -> TokenStream {
        let (rt, work) = (&self.entry.rt, self.call("__fast_work", quote!(__enough)));
        let sizes = self.entry.each(|quantity| {
            let (shadow, view) = (quantity.shadow_type(&single()), quantity.view());
            quote!(__size.add::<#shadow>(#view);)
        });
        let agrees = self.agrees();
        let is_derivative = kind.map(|kind| quote!(&& <#kind as #rt::Kind>::IS_DERIVATIVE));
        quote! {
            if const { Self::__HAS_LOOPS && Self::FAST_PATH.is_ok() #is_derivative } {
                if __call.may_be_fast() && #rt::fast::repays(|__enough| #work, |__size| { #sizes }) && #agrees {
                    #rt::fast::attempt(|| { #attempt })
                } else {
                    ::core::option::Option::None
                }
            } else {
                ::core::option::Option::None
            }
        }
    }

    /// Adds each quantity's `share`, times the seed, to its target.
    fn pullback(&self, kind: &TokenStream) -> TokenStream {
        let (entry, rt) = (self.entry, &self.entry.rt);
        let (seed, targets) = (entry.result.shadow_type(kind), entry.targets());
        let additions = entry.each(|quantity| {
            let (target, share, position) = (
                quantity.local("target"),
                quantity.local("share"),
                quantity.position,
            );
            quote!(if __call.wants(#position) { #rt::fast::add_share(#target, &#share, &__seed); })
        });
        let (zero, number) = matches!(self.returns, Returns::Fallible)
            .then(|| {
                let (result, zero) = (entry.result.owned_type(), entry.result.zero_gradient());
                (
                    quote!(let __zero = #zero;),
                    quote!(let __seed = #rt::fast::number_in::<#result, #kind>(&__zero, __seed);),
                )
            })
            .unzip();
        quote!({ #zero #rt::Pullback::new(__ports, move |__seed: #seed, #targets, __call: #rt::Call<'_>| { #number #additions }).erased() })
    }

    fn reverse(&self) -> TokenStream {
        let (entry, single) = (self.entry, single());
        let zeros = entry.each(|quantity| {
            let (gradient, zero) = (quantity.local("gradient"), quantity.zero_buffer());
            quote!(let mut #gradient = #zero;)
        });
        let call = self.call("__fast_gradient", self.pass(quote!(&mut), "gradient"));
        let shares = entry.each(|quantity| {
            let (share, gradient) = (quantity.local("share"), quantity.local("gradient"));
            let shadow = match quantity.lends_its_buffer() {
                true => quote!(#gradient.into_shadow()),
                false => quantity.shadow_of(&quote!(&#gradient), &single),
            };
            quote!(let #share = #shadow;)
        });
        let pullback = self.pullback(&single);
        quote!(#zeros let __value = #call?; #shares let __pullback = #pullback; ::core::option::Option::Some((__value, __pullback)))
    }

    /// Binds each quantity's `direction` to one lane of its `tangent`.
    fn directions(&self, kind: &TokenStream, lane: TokenStream) -> TokenStream {
        self.entry.each(|quantity| {
            let direction = quantity.local("direction");
            let own = quantity.gradient_in(
                &quantity.zero_gradient(),
                &quantity.local("tangent"),
                kind,
                &lane,
            );
            quote!(let #direction = #own;)
        })
    }

    /// One run for each lane that holds anything. Nothing of the caller's changes before the last has succeeded.
    fn forward(&self) -> TokenStream {
        let (entry, rt, kind) = (self.entry, &self.entry.rt, any_kind());
        let (read, directions) = (
            entry.each(Quantity::read_tangent),
            self.directions(&kind, quote!(__lane)),
        );
        let all = nested_pairs(&entry.quantities, |quantity| {
            let direction = quantity.local("direction");
            quote!(&#direction)
        });
        let (outputs, tangents, write_back) = (
            self.declare("output"),
            self.declare("pushed"),
            self.write_back(),
        );
        let (tangent, result) = (self.tangent(), entry.result.owned_type());
        let (mut write_lanes, mut give_back) = (TokenStream::new(), TokenStream::new());
        let is_written = |quantity: &&Quantity| {
            self.written
                .iter()
                .any(|written| written.position == quantity.position)
        };
        for quantity in entry.quantities.iter().filter(is_written) {
            let (ty, own, pushed) = (
                quantity.owned_type(),
                quantity.local("tangent"),
                local("pushed", quantity.position),
            );
            let lent_shadow = quantity.lent_tangent();
            write_lanes.extend(quote! {
                <#ty as #rt::Differentiable>::write_lane::<#kind>(&#rt::fast::FromFloats::from_floats(&#pushed), &mut #own, __lane);
            });
            give_back.extend(quote!(#rt::Storage::set_owned(#lent_shadow, #own);));
        }
        quote! {
            #read #outputs #tangents
            let (mut __value, mut __tangent) = (::core::option::Option::None, #rt::Shadow::zero());
            for __lane in 0..<#kind as #rt::Kind>::LANES {
                #directions
                if __lane == 0 || !#rt::fast::is_zero(&#all) {
                    let (__own, __slope) = #tangent?;
                    <#result as #rt::Differentiable>::write_lane::<#kind>(&__slope, &mut __tangent, __lane);
                    #write_lanes
                    __value = ::core::option::Option::Some(__own);
                }
            }
            #write_back #give_back
            ::core::option::Option::Some((__value?, __tangent))
        }
    }

    /// A share holds the gradient, with the Hessian's product as its tangent.
    fn second(&self) -> TokenStream {
        let (entry, rt, single, dual) = (self.entry, &self.entry.rt, single(), dual());
        let (read, directions) = (
            entry.each(Quantity::read_tangent),
            self.directions(&single, quote!(0)),
        );
        let (zeros, both) = (entry.zeros_for_both(), self.both());
        let [gradients, all] = ["slope", "direction"].map(|purpose| {
            nested_pairs(&entry.quantities, |quantity| {
                let name = quantity.local(purpose);
                quote!(&#name)
            })
        });
        let shares = entry.each(|quantity| {
            let (share, gradient) = (quantity.local("share"), quantity.local("slope"));
            let shadow = quantity.shadow_of(&quote!(&#gradient), &dual);
            quote!(let mut #share = #shadow;)
        });
        let tangents = entry.each(|quantity| {
            let (ty, share, product) = (
                quantity.owned_type(),
                quantity.local("share"),
                quantity.local("gradient"),
            );
            quote!(<#ty as #rt::Differentiable>::write_lane::<#dual>(&#product, &mut #share, 1);)
        });
        let pullback = self.pullback(&dual);
        quote! {
            #read #directions #zeros
            let __value = #both?;
            let __tangent = #rt::fast::slope_along(&#gradients, &#all);
            #shares #tangents
            ::core::option::Option::Some((__value, __tangent, #pullback))
        }
    }
}
