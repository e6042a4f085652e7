//! The statements by which an entry point tries the fast code, and returns if that succeeds.

use proc_macro2::TokenStream;
use quote::quote;
use syn::Type;

use super::{Fast, Returns, Written, local};
use crate::expand::entry::quantity::{Quantity, nested_pairs};

impl Fast<'_> {
    /// An empty buffer for each written parameter.
    pub(super) fn declare(&self, purpose: &str) -> TokenStream {
        let rt = &self.entry.rt;
        self.each_written(|written| {
            let name = local(purpose, written.position);
            quote!(let mut #name = #rt::Buffer::new();)
        })
    }

    fn lend(&self, purpose: &str) -> TokenStream {
        self.each_written(|written| {
            let name = local(purpose, written.position);
            quote!(&mut #name,)
        })
    }

    /// Leaves the written parameters as the plain function does.
    pub(super) fn write_back(&self) -> TokenStream {
        self.each_written(
            |Written {
                 position, param, ..
             }| {
                let (name, output) = (&param.name, local("output", *position));
                quote!(<[_]>::copy_from_slice(&mut #name[..], &#output);)
            },
        )
    }

    /// Returns `result` if `attempt` gives some `__outcome`.
    fn or_go_on(&self, attempt: TokenStream, result: TokenStream) -> TokenStream {
        let (outputs, write_back) = (self.declare("output"), self.write_back());
        let agrees = self.agrees();
        quote! {
            if Self::FAST_PATH.is_ok() && #agrees {
                #outputs
                if let ::core::option::Option::Some(__outcome) = #attempt { #write_back return #result; }
            }
        }
    }

    /// Adds to each quantity's `buffer`.
    pub fn try_gradient(&self) -> Option<TokenStream> {
        self.has_gradient().then(|| {
            let (buffers, outputs) = (self.pass(quote!(), "buffer"), self.lend("output"));
            self.or_go_on(
                self.call("__fast_gradient", quote!(#buffers #outputs)),
                quote!(__outcome),
            )
        })
    }

    /// Adds the product with each quantity's `direction` to its `gradient`.
    pub fn try_product(&self) -> Option<TokenStream> {
        self.has_product().then(|| {
            let gradients = self.entry.gradients();
            self.or_go_on(
                self.product(quote!(&), quote!(&mut)),
                quote!((__outcome, #gradients)),
            )
        })
    }

    /// The same, and adds the gradient to each quantity's `slope`. Returns `result` then.
    pub fn try_both(&self, result: TokenStream) -> Option<TokenStream> {
        self.has_product()
            .then(|| self.or_go_on(self.both(), quote!({ let __value = __outcome; #result })))
    }

    pub(super) fn both(&self) -> TokenStream {
        let directions = self.pass(quote!(&), "direction");
        let [products, slopes] =
            ["gradient", "slope"].map(|purpose| self.pass(quote!(&mut), purpose));
        let outputs = self.lend("output");
        self.call(
            "__fast_both",
            quote!(#directions #products #slopes #outputs),
        )
    }

    fn product(&self, shared: TokenStream, exclusive: TokenStream) -> TokenStream {
        let (directions, gradients) = (
            self.pass(shared, "direction"),
            self.pass(exclusive, "gradient"),
        );
        let outputs = self.lend("output");
        self.call("__fast_product", quote!(#directions #gradients #outputs))
    }

    pub fn try_tangent(&self) -> Option<TokenStream> {
        let checks = self
            .entry
            .each(|quantity| quantity.check_shape("tangent", &quantity.local("direction")));
        self.has_tangent().then(|| {
            let (tangents, tangent) = (self.declare("pushed"), self.tangent());
            let attempt = self.or_go_on(quote!({ #checks #tangents #tangent }), quote!(__outcome));
            match self.returns {
                Returns::Number | Returns::Fallible => attempt,
                // Outputs pass through buffers, which only a loop repays.
                _ => quote!(if Self::__HAS_LOOPS { #attempt }),
            }
        })
    }

    /// The result and its tangent along each quantity's `direction`, as an `Option`.
    pub(super) fn tangent(&self) -> TokenStream {
        let (rt, number) = (&self.entry.rt, self.number);
        let (before, result, pair) = match self.returns {
            Returns::Number | Returns::Fallible => (
                quote!(let mut __slope = <#number as ::core::default::Default>::default();),
                quote!(&mut __slope,),
                if let Returns::Fallible = self.returns {
                    let zero = self.entry.result.zero_gradient();
                    quote!({ let __value = __number; let __slope = #rt::fast::holding(#zero, __slope); (__value, __slope) })
                } else {
                    quote!((__number, __slope))
                },
            ),
            Returns::Sequence(length) => {
                let convert = match length {
                    Some(_) => quote!(#rt::fast::FromFloats::from_floats),
                    None => quote!(#rt::fast::as_vec::<#number, _>),
                };
                (
                    quote!(let (mut __floats, mut __slopes) = (#rt::Buffer::new(), #rt::Buffer::new());),
                    quote!(&mut __floats, &mut __slopes,),
                    quote!((#convert(&__floats), #convert(&__slopes))),
                )
            }
            Returns::Nothing => (quote!(), quote!(), quote!(((), #rt::NoGradient))),
        };
        let (directions, tangents, outputs) = (
            self.pass(quote!(&), "direction"),
            self.lend("pushed"),
            self.lend("output"),
        );
        let call = self.call(
            "__fast_tangent",
            quote!(#directions #result #tangents #outputs),
        );
        quote!({ #before ::core::option::Option::map(#call, |__number| #pair) })
    }

    pub fn has_jacobian(&self) -> bool {
        matches!(self.returns, Returns::Sequence(_))
    }

    /// `entries` is where they go.
    pub fn try_jacobian(&self, entries: TokenStream) -> Option<TokenStream> {
        let (entry, rt, number) = (self.entry, &self.entry.rt, self.number);
        let Returns::Sequence(length) = self.returns else {
            return None;
        };
        // Only a run for columns gives the outputs.
        let assemble = match length.filter(|_| self.written.is_empty()) {
            Some(length) => quote!(jacobian_of_array::<#number, _, _, { #length }>),
            None => quote!(jacobian::<#number, _, _>),
        };
        let zeros = nested_pairs(&entry.quantities, Quantity::zero_buffer);
        let pattern = nested_pairs(&entry.quantities, |quantity| quantity.local("buffer"));
        let (buffers, outputs) = (self.pass(quote!(), "buffer"), self.lend("output"));
        let group = self.call("__fast_columns", quote!(#buffers __columns, #outputs));
        let weights = match length {
            Some(_) => quote!(<[_]>::first_chunk(__weights)?),
            None => quote!(__weights),
        };
        let row = self.call("__fast_gradient", quote!(#weights, #buffers));
        let attempt = quote!(#rt::fast::#assemble(#entries, #zeros, |#pattern, __columns| #group, |__weights, #pattern| #row));
        Some(self.or_go_on(attempt, quote!(__outcome)))
    }

    /// A closure for one group of a Jacobian's columns, which starts with `restore`.
    pub fn columns(&self, restore: &TokenStream) -> Option<TokenStream> {
        let outputs = self.declare("output");
        let pattern = nested_pairs(&self.entry.quantities, |quantity| quantity.local("buffer"));
        let (buffers, lent) = (self.pass(quote!(), "buffer"), self.lend("output"));
        let call = self.call("__fast_columns", quote!(#buffers __columns, #lent));
        let agrees = self.agrees();
        self.has_jacobian().then(
            || quote!(|#pattern, __columns| { #restore #outputs #agrees.then_some(())?; #call }),
        )
    }

    /// `float` is the type of the entries.
    pub fn try_hessian(&self, float: &Type) -> Option<TokenStream> {
        let (quantities, rt) = (&self.entry.quantities, &self.entry.rt);
        self.has_product().then(|| {
            let zeros = nested_pairs(quantities, Quantity::zero_buffer);
            let [directions, gradients] = ["direction", "gradient"].map(|purpose| nested_pairs(quantities, |quantity| quantity.local(purpose)));
            let product = self.product(quote!(), quote!());
            let attempt = quote!(#rt::fast::hessian::<#float, _, _>(#zeros, #zeros, |#directions, #gradients| #product));
            let matrix = self.entry.or_failure(quote!(__matrix));
            self.or_go_on(attempt, quote!({ let (__value, __matrix) = __outcome; #matrix }))
        })
    }
}
