//! What `collections.rs.in` cannot say in Rust: how the caller's collections and texts are read, and what a key is made of.

use std::rc::Rc;

use syn::Item;

use crate::evaluate::model::collection::Collection;
use crate::evaluate::model::types::{Layout, Length, Region, Shape, TypeId};
use crate::evaluate::model::value::{Sequence, TUPLE, Value};
use crate::evaluate::{Evaluator, Name, Outcome, decline};
use crate::ir::{Op, Path, Piece, Scalar, Step, Var};

const OTHER_KEY: &str =
    "a key is not made of integers and enums with derived traits, nor a text for a constant map";
const STR: &str = "::core::primitive::str";

/// The code of an argument, and the variables in it.
#[derive(Default)]
struct Argument {
    pieces: Vec<Piece>,
    indices: Vec<Var>,
}

impl Argument {
    fn write(&mut self, code: &str) {
        self.pieces.push(Piece::Code(code.to_owned()));
    }

    fn write_text(&mut self, (piece, indices): &(Piece, Vec<Var>)) {
        self.write(&format!("::core::convert::identity::<&{STR}>(&"));
        self.pieces.push(piece.clone());
        self.indices.extend(indices);
        self.write(")");
    }
}

impl<'a> Evaluator<'a> {
    /// `parts` are the types of the library's fields.
    pub fn read_collection(
        &mut self,
        name: Name,
        parts: &[TypeId],
        mut path: Path,
        indices: &[Var],
    ) -> Outcome<Value<'a>> {
        let collection = Collection::named(&name).expect("the caller has checked");
        let hidden = |what| Step::Hidden(self.located(None, &format!("it {what}")));
        let in_use = hidden(format!("copies or changes a `{name}` that it was given"));
        if std::mem::take(&mut path.is_differentiated) {
            path.steps.push(hidden(format!(
                "reads a `{name}` in a differentiated argument"
            )));
        }
        let listed = |this: &mut Self, part: usize, method| {
            let own = path.then(Step::Listed(collection.method(method)));
            this.at_site(part, |this| this.read_input(parts[part], own, indices))
        };
        let table = |this: &mut Self| this.read_input(parts[1], path.then(in_use.clone()), indices);
        let fields = match collection.family() {
            "map" => vec![
                listed(self, 0, "keys")?,
                table(self)?,
                listed(self, 2, "values")?,
            ],
            "set" => vec![listed(self, 0, "iter")?, table(self)?],
            _ => {
                let ring = listed(self, 0, "iter")?;
                let length = self.intrinsic("len", vec![ring.clone()])?;
                vec![ring, Value::Scalar(self.index(0)), length]
            }
        };
        Ok(Value::Record(name, fields))
    }

    /// `None` unless `name` is an intrinsic of a map or a set, which is the first of `args`.
    pub fn keyed_intrinsic(
        &mut self,
        name: &str,
        args: &[Value<'a>],
    ) -> Outcome<Option<Value<'a>>> {
        let [Value::Shared(own), rest @ ..] = args else {
            return Ok(None);
        };
        let Value::Record(owner, fields) = &**own else {
            return Ok(None);
        };
        let (Some(collection), [Value::Sequence(keys), ..]) =
            (Collection::named(owner), &fields[..])
        else {
            return Ok(None);
        };
        let (key_type, given) = (self.types.region(keys.region).element, self.given(keys));
        let has_std_order = ["PartialOrd", "Ord"]
            .iter()
            .all(|own| self.type_derives(self.referent(key_type), own));
        let is_lawful = self.type_derives(self.referent(key_type), "PartialEq")
            && match collection.is_ordered() {
                true => has_std_order,
                false => self.type_derives(self.referent(key_type), "Hash"),
            };
        Ok(Some(match (name, rest, given) {
            ("is_given", [], given) => Value::Scalar(self.truth(given.is_some())),
            ("is_inner", [], given) => {
                let is_inner = given.is_some_and(|path| !path.steps.iter().all(Step::is_field));
                Value::Scalar(self.truth(is_inner))
            }
            ("is_in_order", [], given) => {
                Value::Scalar(self.truth(given.is_some() || !collection.is_ordered()))
            }
            ("digits" | "ask", ..) if !is_lawful => return Err(decline(OTHER_KEY)),
            ("digits", [key], _) => {
                let mut digits = Vec::new();
                self.digits(key, &mut digits)?;
                let length = Length::Fixed(digits.len());
                self.listed(digits, length)?
            }
            ("ask", [key], Some(path)) => {
                let argument = self.key_argument(key, key_type)?;
                let path = path.then(Step::Call(collection.method("get"), argument.pieces));
                let values = self.type_of(fields.get(2).unwrap_or(&fields[0]));
                let value = self.types.region(values).element;
                self.answer(value, path, &[&keys.rows[..], &argument.indices].concat())?
            }
            _ => return Ok(None),
        }))
    }

    /// The path of the map whose keys these are, if they are read where the caller keeps them.
    fn given(&mut self, keys: &Sequence) -> Option<Path> {
        let Layout::Input(listed) = self.types.layout(keys.region) else {
            return None;
        };
        let mut path = Rc::unwrap_or_clone(listed);
        let end = path
            .steps
            .iter()
            .rposition(|own| matches!(own, Step::Listed(_)))?;
        path.steps.truncate(end);
        Some(path)
    }

    /// The `Option<&V>` at the end of `path`.
    pub fn answer(&mut self, value: TypeId, path: Path, indices: &[Var]) -> Outcome<Value<'a>> {
        let target = self.types.with_new_regions(value);
        let reference = self.types.add(Shape::Reference {
            target,
            is_exclusive: false,
        });
        let option = self
            .source
            .library_entry("Option")
            .expect("it is in the library");
        let written = self.declared_type(option, &[reference])?;
        self.read_result(written, path, indices)
    }

    /// Its sequences lie elsewhere than those of any other path.
    fn read_result(&mut self, written: TypeId, path: Path, indices: &[Var]) -> Outcome<Value<'a>> {
        self.at_site(path.clone(), |this| {
            let own = this.type_at_site("answer");
            this.types.agree(own, written)?;
            this.read_input(own, path, indices)
        })
    }

    fn key_argument(&mut self, key: &Value<'a>, ty: TypeId) -> Outcome<Argument> {
        let (key, mut argument) = (self.peeled(key.clone())?, Argument::default());
        match &key {
            Value::Text(text) if self.types.is_text_key(ty) => argument.write_text(text),
            _ => {
                let own = self.type_of(&key);
                self.types.agree(own, self.referent(ty))?;
                argument.write("&");
                self.write_key(&key, &mut argument)?;
            }
        }
        Ok(argument)
    }

    fn write_key(&mut self, key: &Value<'a>, argument: &mut Argument) -> Outcome<()> {
        let (ty, index) = (self.type_of(key), self.types.index());
        let named = self
            .own_type(ty)
            .and_then(|own| Some((self.source.path_to(own, self.home)?, self.source.item(own)?)));
        match (key, self.types.shape(ty).clone(), named) {
            (&Value::Scalar(number), Shape::Scalar(Scalar::Int(name)), _) => {
                // It travels as an index, which may be narrower.
                let position = self.cast(number, index);
                let back = self.cast(position, ty);
                let fits = self.compare(Op::Equal, back, number)?;
                self.give_ups += 1;
                self.require(fits)?;
                argument.write("(");
                argument.pieces.push(Piece::Index);
                argument.indices.push(position);
                argument.write(&format!(" as ::core::primitive::{name})"));
            }
            (&Value::Enum { tag, .. }, _, Some((path, Item::Enum(item)))) if is_bare(item) => {
                let arms = item.variants.iter().enumerate().rev();
                let arms = arms.map(|(position, own)| match position {
                    0 => format!("_ => {path}::{} {{}}", own.ident),
                    _ => format!("{position} => {path}::{} {{}},", own.ident),
                });
                argument.write("(match ");
                argument.pieces.push(Piece::Index);
                argument.indices.push(tag);
                argument.write(&format!(" {{ {} }})", String::from_iter(arms)));
            }
            (Value::Record(name, fields), ..) if **name == *TUPLE => {
                argument.write("(");
                for field in fields {
                    self.write_key(field, argument)?;
                    argument.write(",");
                }
                argument.write(")");
            }
            (Value::Record(_, fields), _, Some((path, Item::Struct(item))))
                if (0..fields.len()).all(|at| self.sees_field(ty, at, self.home)) =>
            {
                argument.write(&format!("({path} {{"));
                for (member, field) in item.fields.members().zip(fields) {
                    argument.write(&format!("{}:", quote::quote!(#member)));
                    self.write_key(field, argument)?;
                    argument.write(",");
                }
                argument.write("})");
            }
            _ => return Err(decline(OTHER_KEY)),
        }
        Ok(())
    }

    /// The numbers of a key, as `u64`s.
    fn digits(&mut self, key: &Value<'a>, digits: &mut Vec<Value<'a>>) -> Outcome<()> {
        let number = match self.peeled(key.clone())? {
            Value::Scalar(number) => number,
            Value::Enum { name, tag, .. } if matches!(self.declaration(&name), Some(Item::Enum(item)) if is_bare(item)) => {
                tag
            }
            Value::Record(_, parts) | Value::Array(_, parts) => {
                return parts.iter().try_for_each(|part| self.digits(part, digits));
            }
            _ => return Err(decline(OTHER_KEY)),
        };
        let widest = self.types.scalar(Scalar::Int("u64"));
        digits.push(Value::Scalar(self.cast(number, widest)));
        Ok(())
    }

    pub fn bytes_of(&mut self, (text, indices): &(Piece, Vec<Var>)) -> Outcome<Value<'a>> {
        let whole = match text {
            Piece::Place(path) => path.clone(),
            Piece::Code(literal) => Path {
                root: Err(literal.clone()),
                steps: Vec::new(),
                is_differentiated: false,
            },
            Piece::Index => unreachable!("that is no text"),
        };
        let byte = self.types.scalar(Scalar::Int("u8"));
        let slice = self
            .types
            .add(Shape::Sequence(Region::new(byte, Length::Dynamic)));
        let path = whole.then(Step::Call(format!("<{STR}>::as_bytes"), Vec::new()));
        self.read_result(slice, path, indices).map(Value::shared)
    }

    /// Whether two texts are the same.
    pub fn equal_texts(&mut self, one: &(Piece, Vec<Var>), other: &(Piece, Vec<Var>)) -> Var {
        let (path, indices, other) = match (one, other) {
            ((Piece::Place(path), indices), other) | (other, (Piece::Place(path), indices)) => {
                (path, indices, other)
            }
            (one, other) => return self.truth(one == other),
        };
        let mut argument = Argument::default();
        argument.write_text(other);
        let equals = Step::Call(
            format!("<{STR} as ::core::cmp::PartialEq>::eq"),
            argument.pieces,
        );
        let boolean = self.types.scalar(Scalar::Bool);
        self.read_number(
            boolean,
            path.then(equals),
            &[&indices[..], &argument.indices].concat(),
        )
    }
}

fn is_bare(item: &syn::ItemEnum) -> bool {
    item.variants.iter().all(|own| own.fields.is_empty())
}
