//! The way into the fast path: which functions may have it, and what the optimiser is asked for.

mod attempts;
mod shortcuts;

use autodiff_source::BUILD;
use autodiff_source::visit::{self, Visit};
use proc_macro2::{Span, TokenStream};
use quote::{format_ident, quote};
use syn::{Expr, Ident, ItemFn, Path, Type};

use super::Entry;
use crate::expand::bounds;
use crate::signature::{Param, Signature, types, value_params};
pub use shortcuts::Shortcuts;

/// A function that its signature and the build do not rule out.
pub struct Fast<'a> {
    entry: &'a Entry<'a>,
    function: &'a ItemFn,
    returns: Returns<'a>,
    /// The result, or else the type of its floats.
    number: &'a Type,
    written: Vec<Written<'a>>,
}

#[derive(Clone, Copy)]
enum Returns<'a> {
    /// Or whatever else goes by one name, which the optimiser then declines.
    Number,
    /// A float in an `Option` or a `Result`. A failure is left to the general path.
    Fallible,
    /// Of floats, with the length of an array.
    Sequence(Option<&'a Expr>),
    Nothing,
}

/// A `&mut` slice or array of floats. The fast code leaves it alone, and gives its last contents as an output.
struct Written<'a> {
    position: usize,
    param: &'a Param,
    float: &'a Type,
}

/// As far as its signature and the build tell.
pub fn may_be_fast(signature: &Signature, function: &ItemFn) -> bool {
    let entry = Entry {
        function: Some(function),
        ..Entry::new(signature)
    };
    entry.fast().is_ok()
}

impl Entry<'_> {
    pub(super) fn fast(&self) -> Result<Fast<'_>, &'static str> {
        let signature = self.signature;
        if self.outlined.is_some() {
            return Err("its loops have a function of their own");
        } else if !signature.closures().is_empty() {
            return Err("it takes a closure");
        } else if signature.generics.const_params().next().is_some() {
            return Err("it has a const parameter");
        } else if signature
            .type_params()
            .any(|name| signature.item_of(name).is_some())
        {
            return Err("it takes an iterator");
        } else if has_associated_types(signature) {
            return Err("its signature has an associated type of a type parameter");
        }
        let written = written(signature)
            .ok_or("it has a `&mut` parameter other than a slice or an array of floats")?;
        let (returns, number) = match types::bare(&signature.output) {
            Type::Array(array) if signature.is_float(&array.elem) => {
                (Returns::Sequence(Some(&array.len)), &*array.elem)
            }
            Type::Tuple(tuple) if tuple.elems.is_empty() && !written.is_empty() => {
                (Returns::Nothing, written[0].float)
            }
            other if types::ident(other).is_some() => (Returns::Number, other),
            other if let Some(float) = success(other).filter(|own| signature.is_float(own)) => {
                (Returns::Fallible, float)
            }
            other => types::element(other)
                .filter(|element| signature.is_float(element))
                .map(|float| (Returns::Sequence(None), float))
                .ok_or("its result is not a float, or an array, a `Vec`, an `Option` or a `Result` of floats")?,
        };
        let function = self.function.ok_or("it has a hand-written rule")?;
        if BUILD.has_debug_assertions {
            return Err("debug assertions are on");
        }
        if types::mentions(&function.block, &format_ident!("checkpoint")) {
            return Err("it has a checkpoint");
        }
        Ok(Fast {
            entry: self,
            function,
            returns,
            number,
            written,
        })
    }

    /// `FAST_PATH`, and the fast functions.
    pub(super) fn fast_path(&self) -> TokenStream {
        let listing = cfg!(feature = "inspect").then(|| {
            quote!(
                pub const FAST_SOURCE: &'static str = "";
            )
        });
        self.fast().map_or_else(
            |reason| {
                let refusal = quote!(::core::result::Result::Err(#reason));
                let outcome = self.outlined.unwrap_or(&refusal);
                quote! {
                    #[allow(unreachable_code)]
                    pub const FAST_PATH: ::core::result::Result<(), &'static str> = #outcome;
                    #listing
                }
            },
            |fast| fast.request(),
        )
    }
}

/// An instance makes an alias of each type parameter, after which `T::Name` would be ambiguous.
fn has_associated_types(signature: &Signature) -> bool {
    struct Find(Vec<Ident>, bool);
    impl Visit<'_> for Find {
        fn visit_path(&mut self, path: &Path) {
            self.1 |= path.segments.len() > 1 && self.0.contains(&path.segments[0].ident);
            visit::visit_path(self, path);
        }
    }
    let mut find = Find(value_params(&signature.generics), false);
    find.visit_generics(&signature.generics);
    find.visit_type(&signature.output);
    signature
        .params
        .iter()
        .for_each(|param| find.visit_type(&param.ty));
    find.1
}

/// The optimiser declines a type that only has the name of an `Option` or a `Result`.
fn success(ty: &Type) -> Option<&Type> {
    let first = types::type_arguments(types::last_segment(ty)?).next();
    first.filter(|_| types::is_named(ty, &["Option", "Result"]))
}

fn written(signature: &Signature) -> Option<Vec<Written<'_>>> {
    let mut written = Vec::new();
    for (position, param) in signature.params.iter().enumerate() {
        let float = match types::exclusive_referent(&param.ty) {
            Some(Type::Slice(slice)) => &slice.elem,
            Some(Type::Array(array)) => &array.elem,
            Some(_) => return None,
            None => continue,
        };
        signature.is_float(float).then_some(())?;
        written.push(Written {
            position,
            param,
            float,
        });
    }
    Some(written)
}

/// The variable or parameter with this `purpose` for the argument, or the result, at `position`.
fn local(purpose: &str, position: usize) -> Ident {
    format_ident!("__{purpose}{position}")
}

impl Fast<'_> {
    fn has_product(&self) -> bool {
        self.entry.signature.second_order && self.has_gradient()
    }

    fn has_gradient(&self) -> bool {
        matches!(self.returns, Returns::Number | Returns::Fallible)
    }

    fn has_tangent(&self) -> bool {
        self.entry.signature.is_float(self.number)
    }

    /// The concatenation of `code` for every written parameter.
    fn each_written(&self, code: impl Fn(&Written) -> TokenStream) -> TokenStream {
        self.written.iter().map(code).collect()
    }

    /// The optimiser tells by the name of a function, and those of its parameters, what it is to compute.
    fn request(&self) -> TokenStream {
        let Self { entry, number, .. } = self;
        let (rt, signature, last) = (&entry.rt, entry.signature, entry.result.position);
        // The fast code has no shadows, and an instance could not name those types.
        let without_associated = Signature {
            associated: Vec::new(),
            ..signature.clone()
        };
        let generics = bounds::differentiable(&without_associated, &[]);
        let where_clause = &generics.where_clause;
        let input = |(position, param): (usize, &Param)| {
            let (name, ty) = (local("input", position), &param.ty);
            quote!(#name: &#ty,)
        };
        let inputs: TokenStream = signature.params.iter().enumerate().map(input).collect();
        let header = |name: &str, rest: TokenStream, returned: TokenStream| {
            let name = Ident::new(name, Span::call_site());
            quote!(fn #name #generics(#inputs #rest) -> ::core::option::Option<#returned> #where_clause;)
        };
        let returned = match self.returns {
            Returns::Fallible => &signature.output,
            _ => *number,
        };
        let derivative = |name, rest| header(name, rest, quote!(#returned));

        let buffers = |purpose, borrow: TokenStream| {
            entry.each(|quantity| {
                let (name, ty) = (quantity.local(purpose), quantity.buffer_type());
                quote!(#name: #borrow #ty,)
            })
        };
        let (gradients, directions) = (
            buffers("gradient", quote!(&mut)),
            buffers("direction", quote!(&)),
        );
        let buffers = |purpose| {
            self.each_written(
                |Written {
                     position, float, ..
                 }| {
                    let name = local(purpose, *position);
                    quote!(#name: &mut #rt::Buffer<#float>,)
                },
            )
        };
        let (outputs, tangents) = (buffers("output"), buffers("pushed"));
        let [input, gradient, output, pushed] =
            ["input", "gradient", "output", "pushed"].map(|purpose| local(purpose, last));

        let (mut headers, result) = match self.returns {
            Returns::Number | Returns::Fallible => (
                vec![derivative("__fast_gradient", quote!(#gradients #outputs))],
                quote!(#gradient: &mut #number,),
            ),
            Returns::Sequence(length) => {
                let weights = length.map_or(quote!([#number]), |length| quote!([#number; #length]));
                let columns =
                    quote!(#directions #pushed: &mut #rt::fast::Columns<#number>, #outputs);
                (
                    vec![
                        derivative("__fast_gradient", quote!(#input: &#weights, #gradients)),
                        derivative("__fast_columns", columns),
                    ],
                    quote!(#output: &mut #rt::Buffer<#number>, #pushed: &mut #rt::Buffer<#number>,),
                )
            }
            Returns::Nothing => (Vec::new(), quote!()),
        };
        if self.has_tangent() {
            headers.push(derivative(
                "__fast_tangent",
                quote!(#directions #result #tangents #outputs),
            ));
        }
        if self.has_product() {
            headers.push(derivative(
                "__fast_product",
                quote!(#directions #gradients #outputs),
            ));
            let slopes = entry.each(|quantity| {
                let (name, ty) = (
                    local("gradient", last + 1 + quantity.position),
                    quantity.buffer_type(),
                );
                quote!(#name: &mut #ty,)
            });
            headers.push(derivative(
                "__fast_both",
                quote!(#directions #gradients #slopes #outputs),
            ));
        }
        let float = quote!(::core::primitive::f64);
        headers.push(header("__fast_work", quote!(#input: &#float), float));
        let whole = &signature.output;
        let plain = quote!(__plain: ::core::option::Option<&dyn ::core::ops::Fn() -> #whole>);
        headers.push(header("__fast_check", plain, quote!(())));

        let differentiated = signature.params.iter().map(Param::is_differentiated);
        let (written, body) = (&self.function.sig, &self.function.block);
        let library = crate::library_path::library();
        let agrees = self.agrees_function(&generics, &inputs);
        quote!(#library::__fast_path! { #rt [#(#differentiated)*] #written #body #(#headers)* } #agrees)
    }

    /// Hands the plain function to the optimiser's check of itself.
    fn agrees_function(&self, generics: &syn::Generics, inputs: &TokenStream) -> TokenStream {
        let (rt, signature) = (&self.entry.rt, self.entry.signature);
        let (name, where_clause, all) = (
            &signature.name,
            &generics.where_clause,
            value_params(generics),
        );
        let written = all.iter().filter(|own| !own.to_string().starts_with("__"));
        let names = Vec::from_iter((0..signature.params.len()).map(|at| local("input", at)));
        quote! {
            #[inline(always)]
            fn __fast_agrees #generics(#inputs) -> ::core::primitive::bool #where_clause {
                use #rt::fast::{CanBeCopied as _, CannotBeCopied as _};
                if Self::__fast_check::<#(#all),*>(#(#names,)* #rt::None).is_some() {
                    return true;
                }
                #(let #rt::Some(#names) = (&#rt::Probe::of(#names)).__copied(#names) else { return true };)*
                #rt::fast::on_first_call(move || {
                    let __plain = || #name::<#(#written),*>(#((&#rt::Probe::of(&#names)).__copied(&#names).unwrap()),*);
                    Self::__fast_check::<#(#all),*>(#(&#names,)* #rt::Some(&__plain))
                })
            }
        }
    }

    /// The condition on which the fast code may run on the arguments.
    fn agrees(&self) -> TokenStream {
        self.call("__fast_agrees", quote!())
    }

    /// Calls a fast function on the arguments, and then `rest`.
    fn call(&self, name: &str, rest: TokenStream) -> TokenStream {
        let (signature, name) = (self.entry.signature, Ident::new(name, Span::call_site()));
        let (explicit, inputs) = (
            value_params(&signature.generics),
            signature.params.iter().map(|param| &param.name),
        );
        quote!(Self::#name::<#(#explicit),*>(#(&#inputs,)* #rest))
    }

    /// Each quantity's variable for `purpose` as an argument, after `borrow`.
    fn pass(&self, borrow: TokenStream, purpose: &str) -> TokenStream {
        self.entry.each(|quantity| {
            let name = quantity.local(purpose);
            quote!(#borrow #name,)
        })
    }
}
