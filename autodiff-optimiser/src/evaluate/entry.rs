//! The call that is differentiated: its arguments come from the caller, and its result goes back.

use quote::ToTokens;
use syn::{FnArg, GenericArgument, PathArguments, ReturnType, Type};

use super::model::types::{Class, Length, TypeId};
use super::model::value::{Binding, Place, TUPLE, Value};
use super::{Evaluator, Outcome, decline};
use crate::evaluate::model::regions::Part;
use crate::ir::{Output, Program};
use crate::job::Job;
use crate::source::words;

const OTHER_RESULT: &str =
    "its result is not a float, or an array, a `Vec`, an `Option` or a `Result` of floats";

/// A job's types, read anew: rustc's tokens do not mix with those of the source.
pub struct WrittenTypes {
    choices: Vec<Type>,
    arguments: Vec<Type>,
}

impl WrittenTypes {
    pub fn of(job: &Job) -> syn::Result<Self> {
        Ok(WrittenTypes {
            choices: job
                .instance
                .iter()
                .map(|own| syn::parse_str(&own.ty))
                .collect::<Result<_, _>>()?,
            arguments: job
                .types
                .iter()
                .map(|own| syn::parse_str(own))
                .collect::<Result<_, _>>()?,
        })
    }
}

impl<'a> Evaluator<'a> {
    /// The program has no code yet. Its result is the function's, or the weighted sum of a sequence, or else zero.
    pub(super) fn entry(&mut self, job: &Job, written_types: &'a WrittenTypes) -> Outcome<Program> {
        let mut function = self.function(self.function)?;
        function.is_plain = false;
        let (differentiated, mut given) = (job.differentiated, Vec::new());
        for ty in &written_types.choices {
            given.push(self.written_type(ty)?);
        }
        for (choice, &ty) in job.instance.iter().zip(&given) {
            self.scope
                .bind(&choice.parameter, Binding::TypeParameter(ty));
        }
        let (mut args, mut written) = (Vec::new(), Vec::new());
        let inputs = function.signature.inputs.iter();
        for (position, (input, &is_differentiated)) in inputs.zip(differentiated).enumerate() {
            let FnArg::Typed(typed) = input else {
                return Err(decline("it is a method"));
            };
            let is_anonymous = words(typed.ty.to_token_stream())
                .iter()
                .any(|word| word == "impl");
            let ty = if is_anonymous {
                &written_types.arguments[position]
            } else {
                &*typed.ty
            };
            args.push(self.at_site(position, |this| match ty {
                // The function works on a copy, so that giving up leaves the argument as it was.
                Type::Reference(to) if to.mutability.is_some() => {
                    let place = match this.input(&to.elem, Ok(position), is_differentiated)? {
                        slice if matches!(*to.elem, Type::Slice(_)) => Place::Value(slice),
                        array => this.variable(Some(array))?,
                    };
                    written.push((position, place.clone()));
                    this.borrow(place, true)
                }
                ty => this.input(ty, Ok(position), is_differentiated),
            })?);
        }
        self.recursion.must_not_panic = !written.is_empty();
        let result = self.inline(&function, &given, args)?;

        let (mut outputs, mut float, mut success) = (Vec::new(), None, None);
        for (position, place) in written {
            let floats = self.read(&place)?;
            let (output, ty) = self.output(floats, position)?;
            outputs.push(output);
            float = float.or(Some(ty));
        }
        let number = match (&result, &function.signature.output, float) {
            (Value::Scalar(number), ..) => *number,
            (Value::Record(name, fields), _, Some(float))
                if &**name == TUPLE && fields.is_empty() =>
            {
                self.small_number(float, 0)
            }
            (Value::Enum { name, .. }, ReturnType::Type(_, ty), _)
                if let Some(written) = first_argument(ty) =>
            {
                success = Some(match &**name {
                    "Option" => "::core::option::Option::Some",
                    "Result" => "::core::result::Result::Ok",
                    _ => return Err(decline(OTHER_RESULT)),
                });
                let number = self.at_site("success", |this| {
                    this.method(Place::Value(result.clone()), "unwrap", Vec::new())
                })?;
                self.ascribe(number, written)?.scalar()?
            }
            (Value::Array(..) | Value::Sequence(_), ReturnType::Type(_, ty), _)
                if !is_one_name(ty) =>
            {
                let last = differentiated.len();
                outputs.push(self.output(result.clone(), last)?.0);
                let weights = self.at_site(last, |this| this.input(ty, Ok(last), false))?;
                self.library_call("__weighted", vec![result, weights])?
                    .scalar()?
            }
            _ => return Err(decline(OTHER_RESULT)),
        };
        Ok(Program {
            result: number,
            success,
            outputs,
            ..Program::default()
        })
    }

    /// Copies a sequence of floats to an array of its own. Also returns their type.
    fn output(&mut self, floats: Value<'a>, position: usize) -> Outcome<(Output, TypeId)> {
        let element = match &floats {
            Value::Array(region, _) => self.types.region(*region).element,
            Value::Sequence(sequence) => self.types.region(sequence.region).element,
            _ => return Err(decline("it has a `&mut` parameter of an unknown type")),
        };
        if self.types.class(element) != Some(Class::Float) {
            return Err(decline(OTHER_RESULT));
        }
        self.at_site(("output", position), |this| {
            let region = this.region_at_site(Length::Dynamic);
            this.types
                .unify(this.types.region(region).element, element)?;
            if let Value::Array(_, elements) = floats {
                this.listed(elements, Length::Dynamic)?;
            } else {
                let floats = Place::Value(floats);
                let length = this.length(&floats)?;
                this.build(region, length, &mut |this, index| {
                    let element = this.element(&floats, index)?;
                    this.read(&element)
                })?;
            }
            let output = Output {
                array: this.part_of_region(region, Part::Leaf(0)),
                position,
                is_tangent: false,
                length: None,
            };
            Ok((output, element))
        })
    }
}

fn first_argument(ty: &Type) -> Option<&Type> {
    match ty {
        Type::Path(named)
            if let PathArguments::AngleBracketed(given) =
                &named.path.segments.last()?.arguments
                && let GenericArgument::Type(first) = given.args.first()? =>
        {
            Some(first)
        }
        _ => None,
    }
}

/// The entry points see only the written type, and take an alias for a number.
fn is_one_name(ty: &Type) -> bool {
    matches!(ty, Type::Path(named) if named.path.get_ident().is_some())
}
