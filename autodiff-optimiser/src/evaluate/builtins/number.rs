//! Operations on numbers.

use syn::{BinOp, Lit};

use crate::evaluate::inference::defaults::UntypedLiteral;
use crate::evaluate::model::types::{Class, Length, Shape, TypeId};
use crate::evaluate::model::value::Value;
use crate::evaluate::{Evaluator, Outcome, decline};
use crate::ir::{Expr, Literal, Op, Rule, Scalar, Stmt, Type, Var};
use crate::source::BUILD;

impl<'a> Evaluator<'a> {
    pub fn var(&mut self, ty: TypeId) -> Var {
        self.var_types.push(ty);
        self.tables.var(Type::INDEX)
    }

    pub fn literal(&mut self, ty: TypeId, literal: Literal) -> Var {
        let var = self.var(ty);
        self.tables[var].literal = Some(literal);
        var
    }

    pub fn index(&mut self, number: usize) -> Var {
        let ty = self.types.index();
        self.literal(ty, Literal::Whole(number as u64))
    }

    pub fn truth(&mut self, truth: bool) -> Var {
        let ty = self.types.scalar(Scalar::Bool);
        self.literal(ty, Literal::Whole(truth.into()))
    }

    /// Zero or one, of an integer or a float type.
    pub fn small_number(&mut self, ty: TypeId, number: u64) -> Var {
        self.literal(ty, Literal::Code(number.to_string().into()))
    }

    pub fn written_literal(&mut self, literal: &Lit) -> Outcome<Value<'a>> {
        let typed =
            |class| Scalar::named(literal.suffix()).map_or(Shape::Number(class), Shape::Scalar);
        let tag = literal.suffix().to_owned();
        let (shape, literal) = match literal {
            Lit::Bool(truth) => (
                Shape::Scalar(Scalar::Bool),
                Literal::Whole(truth.value.into()),
            ),
            Lit::Byte(byte) => (
                Shape::Scalar(Scalar::Int("u8")),
                Literal::Whole(byte.value().into()),
            ),
            Lit::Float(float) => (
                typed(Class::Float),
                Literal::Code(float.base10_digits().into()),
            ),
            Lit::Int(int) if int.suffix().starts_with('f') => (
                typed(Class::Float),
                Literal::Code(int.base10_digits().into()),
            ),
            Lit::Int(int)
                if let (Ok(number), false) =
                    (int.base10_parse(), int.suffix().ends_with("128")) =>
            {
                (typed(Class::Integer), Literal::Whole(number))
            }
            Lit::ByteStr(bytes) => {
                let byte = self.types.scalar(Scalar::Int("u8"));
                let bytes: Vec<_> = bytes
                    .value()
                    .into_iter()
                    .map(|own| Value::Scalar(self.literal(byte, Literal::Whole(own.into()))))
                    .collect();
                let bytes = self.listed(bytes, Length::Dynamic)?;
                let region = self.type_of(&bytes);
                self.types
                    .learn(region, |region| region.has_arrays = true)?;
                return Ok(bytes.shared());
            }
            Lit::Str(text) => {
                let code = crate::ir::Piece::Code(format!("{:?}", text.value()));
                return Ok(Value::Text((code, Vec::new()).into()).shared());
            }
            _ => return Err(decline("it has a literal of a kind that is not known here")),
        };
        let is_untyped = matches!(shape, Shape::Number(_)) && self.is_in_users_code();
        let ty = self.types.add(shape);
        self.pending
            .untyped_literals
            .extend(is_untyped.then(|| UntypedLiteral {
                ty,
                tag,
                context: self.scope.context.clone(),
                at: self.at,
            }));
        Ok(Value::Scalar(self.literal(ty, literal)))
    }

    pub fn define(&mut self, ty: TypeId, op: Op, args: &[Var]) -> Var {
        let literals: Option<Vec<u64>> = args.iter().map(|&arg| self.tables.whole(arg)).collect();
        let is_whole = !matches!(self.types.class(ty), Some(Class::Float | Class::Any));
        if let Some(folded) = literals
            .filter(|_| is_whole)
            .and_then(|literals| op.fold(&literals))
        {
            return self.literal(ty, Literal::Whole(folded));
        }
        let open_floats = (args.iter().map(|arg| self.var_types[arg.0])).filter(|&own| {
            matches!(
                self.types.shape(own),
                Shape::Number(Class::Float | Class::Any)
            )
        });
        self.pending.widths_that_matter.extend(open_floats);
        let var = self.var(ty);
        let is_foldable =
            |arg: &Var| self.tables[*arg].literal.is_some() || self.foldable.contains(arg);
        if matches!(&op, Op::Rule(rule) if rule.name == "powi") && !is_foldable(&args[1]) {
            self.open_powers += 1;
        } else if op.memory().is_none() && args.iter().all(is_foldable) {
            self.foldable.insert(var);
        }
        self.stmts.push(Stmt::Let(
            var,
            Expr {
                op,
                args: args.to_vec(),
            },
        ));
        var
    }

    pub fn arithmetic(&mut self, op: Op, left: Var, right: Var) -> Outcome<Var> {
        let ty = self.var_types[left.0];
        self.types.unify(ty, self.var_types[right.0])?;
        Ok(self.define(ty, op, &[left, right]))
    }

    pub fn compare(&mut self, op: Op, left: Var, right: Var) -> Outcome<Var> {
        self.types
            .unify(self.var_types[left.0], self.var_types[right.0])?;
        let boolean = self.types.scalar(Scalar::Bool);
        Ok(self.define(boolean, op, &[left, right]))
    }

    pub fn select(&mut self, condition: Var, chosen: Var, otherwise: Var) -> Outcome<Var> {
        let ty = self.var_types[chosen.0];
        self.types.unify(ty, self.var_types[otherwise.0])?;
        Ok(match self.tables.whole(condition) {
            Some(truth) => {
                if truth == 1 {
                    chosen
                } else {
                    otherwise
                }
            }
            None => self.define(ty, Op::Select, &[condition, chosen, otherwise]),
        })
    }

    pub fn not(&mut self, operand: Var) -> Var {
        let ty = self.var_types[operand.0];
        match (self.types.class(ty), self.tables.whole(operand)) {
            (None, Some(truth)) => self.truth(truth == 0),
            _ => {
                self.pending.widths_that_matter.push(ty);
                self.define(ty, Op::Not, &[operand])
            }
        }
    }

    pub fn both(&mut self, left: Var, right: Var) -> Outcome<Var> {
        match (self.tables.whole(left), self.tables.whole(right)) {
            (Some(0), _) | (_, Some(1)) => Ok(left),
            (Some(_), _) | (_, Some(_)) => Ok(right),
            _ => self.arithmetic(Op::And, left, right),
        }
    }

    pub fn cast(&mut self, number: Var, to: TypeId) -> Var {
        self.define(to, Op::Cast, &[number])
    }

    pub fn require(&mut self, condition: Var) -> Outcome<()> {
        match self.tables.whole(condition) {
            Some(0) => return Err(self.fail()),
            Some(_) => {}
            None => self.stmts.push(Stmt::Require(condition)),
        }
        Ok(())
    }

    /// An operator other than `&&` and `||`, compound or not.
    pub fn binary(&mut self, op: &BinOp, left: Var, right: Var) -> Outcome<Var> {
        use BinOp::*;
        match op {
            Add(_) | AddAssign(_) => self.operate(Op::Add, left, right),
            Sub(_) | SubAssign(_) => self.operate(Op::Subtract, left, right),
            Mul(_) | MulAssign(_) => self.operate(Op::Multiply, left, right),
            Div(_) | DivAssign(_) => self.divide(Op::Divide, Rule::DIVISION, left, right),
            Rem(_) | RemAssign(_) => self.divide(Op::Remainder, Rule::REMAINDER, left, right),
            BitAnd(_) | BitAndAssign(_) => self.arithmetic(Op::And, left, right),
            BitOr(_) | BitOrAssign(_) => self.arithmetic(Op::Or, left, right),
            BitXor(_) | BitXorAssign(_) => self.arithmetic(Op::Xor, left, right),
            Shl(_) | ShlAssign(_) => self.shift(Op::ShiftLeft, left, right),
            Shr(_) | ShrAssign(_) => self.shift(Op::ShiftRight, left, right),
            Lt(_) => self.compare(Op::Less, left, right),
            Le(_) => self.compare(Op::LessOrEqual, left, right),
            Gt(_) => self.compare(Op::Less, right, left),
            Ge(_) => self.compare(Op::LessOrEqual, right, left),
            Eq(_) => self.compare(Op::Equal, left, right),
            Ne(_) => self
                .compare(Op::Equal, left, right)
                .map(|equal| self.not(equal)),
            _ => Err(decline("it has an operator that is not known here")),
        }
    }

    /// The library's own arithmetic on indices wraps on purpose.
    fn operate(&mut self, op: Op, left: Var, right: Var) -> Outcome<Var> {
        if self.is_in_users_code() {
            self.users_arithmetic(op, left, right)
        } else {
            self.arithmetic(op, left, right)
        }
    }

    pub fn users_arithmetic(&mut self, op: Op, left: Var, right: Var) -> Outcome<Var> {
        let checked = match op {
            Op::Add => "checked_add",
            Op::Subtract => "checked_sub",
            _ => "checked_mul",
        };
        let result = self.arithmetic(op, left, right)?;
        if self
            .tables
            .whole(result)
            .is_none_or(|number| !Scalar::Int("i8").holds(number))
        {
            self.may_overflow(checked, &[left, right])?;
        }
        Ok(result)
    }

    fn shift(&mut self, op: Op, number: Var, by: Var) -> Outcome<Var> {
        let [wide, narrow] = ["u64", "u32"].map(|name| self.types.scalar(Scalar::Int(name)));
        let (bits, far) = (self.cast(by, wide), self.literal(wide, Literal::Whole(128)));
        let bits = self.define(wide, Op::Method("min".into()), &[bits, far]);
        let bits = self.cast(bits, narrow);
        self.may_overflow("checked_shl", &[number, bits])?;
        Ok(self.define(self.var_types[number.0], op, &[number, by]))
    }

    /// Notes that the width of the first operand matters, and panics as the build's overflow checks do.
    pub fn may_overflow(&mut self, checked: &'static str, args: &[Var]) -> Outcome<()> {
        let ty = self.var_types[args[0].0];
        self.pending.widths_that_matter.push(ty);
        match self.types.class(ty) {
            Some(Class::Integer) if BUILD.checks_overflow => self.require_fit(checked, args),
            _ => Ok(()),
        }
    }

    pub fn require_fit(&mut self, checked: &'static str, args: &[Var]) -> Outcome<()> {
        let boolean = self.types.scalar(Scalar::Bool);
        let fits = self.define(boolean, Op::Fits(checked), args);
        self.require(fits)
    }

    fn divide(&mut self, whole: Op, rule: Rule, left: Var, right: Var) -> Outcome<Var> {
        let ty = self.var_types[left.0];
        self.types.unify(ty, self.var_types[right.0])?;
        match self.types.class(ty) {
            Some(Class::Float) => self.arithmetic(Op::Rule(rule), left, right),
            Some(Class::Integer) => {
                let zero = self.literal(ty, Literal::Whole(0));
                let is_zero = self.compare(Op::Equal, right, zero)?;
                let is_safe = self.not(is_zero);
                self.require(is_safe)?;
                // The least number over minus one panics in every build.
                let is_unsigned = matches!(self.types.shape(ty), Shape::Scalar(own) if own.name().starts_with('u'));
                if !is_unsigned && self.tables.whole(right).is_none() {
                    self.pending.widths_that_matter.push(ty);
                    self.require_fit("checked_div", &[left, right])?;
                }
                self.arithmetic(whole, left, right)
            }
            _ => Err(decline("it divides numbers whose type is not known here")),
        }
    }
}
