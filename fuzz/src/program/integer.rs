//! Integers of every type. Some operations overflow or divide by zero, so some programs panic.

use super::Generator;
use super::scope::{Access, Kind, Variable};
use super::text::{atom, cast, literal};

const TYPES: [&str; 10] = [
    "u8", "i8", "u16", "i16", "u32", "i32", "u64", "i64", "usize", "isize",
];

#[derive(Clone, Copy, PartialEq)]
pub struct Integer {
    name: &'static str,
    /// Otherwise it is inferred, perhaps later, so it has no methods.
    is_written: bool,
}

impl Integer {
    fn bits(self) -> usize {
        self.name[1..].parse().unwrap_or(64)
    }

    fn is_signed(self) -> bool {
        self.name.starts_with('i')
    }
}

impl Generator<'_> {
    /// Declares an integer, stirs it, and lets it decide a float.
    pub fn integers(&mut self) -> Option<()> {
        let target = self.place(Access::Write)?.text;
        let name = self.fresh("n");
        let is_written = self.random.percent(70);
        let is_default = !is_written && self.random.percent(60);
        let ty = Integer {
            name: if is_default {
                "i32"
            } else {
                self.integer_type()
            },
            is_written,
        };
        let start = match self.random.percent(40) && is_written {
            true => self.truncated(ty.name),
            false => self.integer_literal(ty),
        };
        let annotation = if is_written {
            format!(": {}", ty.name)
        } else {
            String::new()
        };
        emit!(self, "let mut {name}{annotation} = {start};");
        self.declare(Variable::mutable(&name, Kind::Integer(ty)));
        self.perhaps_in_a_loop(|g| {
            for _ in 0..g.random.between(1, 3) {
                g.stir(&name, ty);
            }
            let term = format!("{} * {}", g.integer_as_float(&name), atom(&g.leaf()));
            g.absorb(&target, &term);
        });
        if !is_written && !is_default {
            emit!(self, "let _: {} = {name};", ty.name);
        }
        if self.random.percent(40) {
            let index = self.fresh("j");
            emit!(self, "let {index} = {name} as usize % 11;");
            self.declare(Variable::shared(&index, Kind::Index));
        }
        Some(())
    }

    fn integer_type(&mut self) -> &'static str {
        if self.random.percent(5) && self.dares() {
            self.random.pick(&["u128", "i128"])
        } else {
            self.random.pick(&TYPES)
        }
    }

    /// Small, large, or at an end of the type's range.
    fn integer_literal(&mut self, ty: Integer) -> String {
        let largest = usize::MAX >> (64 - ty.bits().min(64) + usize::from(ty.is_signed()));
        let is_negative = ty.is_signed() && self.random.percent(40);
        let magnitude = match self.random.below(6) {
            0 => largest + usize::from(is_negative) - self.random.below(2),
            1 | 2 => self.random.between(1, 100),
            _ => self.random.below(largest),
        };
        format!("{}{magnitude}", if is_negative { "-" } else { "" })
    }

    /// A float cast to an integer, which saturates.
    fn truncated(&mut self, ty: &str) -> String {
        let (leaf, scale) = (
            atom(&self.leaf()),
            self.random.pick(&[7.31, 419.3, 51234.7]),
        );
        format!(
            "(({leaf} * {} + {})‹.discrete()› as {ty})",
            literal(scale),
            literal(0.137)
        )
    }

    pub fn integer_as_float(&mut self, name: &str) -> String {
        let small = match self.random.below(4) {
            0 => format!("({name} as i8 / 16)"),
            1 => format!("(({name} >> 5) % 7)"),
            _ => format!("({name} % 13)"),
        };
        cast(&small)
    }

    fn any_integer(&mut self, access: Access) -> Option<(String, Integer)> {
        match self.variable(access, |kind| matches!(kind, Kind::Integer(_)))? {
            Variable {
                name,
                kind: Kind::Integer(ty),
                ..
            } => Some((name, ty)),
            _ => None,
        }
    }

    pub fn integer_update(&mut self) -> Option<()> {
        let (name, ty) = self.any_integer(Access::Write)?;
        self.stir(&name, ty);
        Some(())
    }

    pub fn integer_comparison(&mut self) -> Option<String> {
        let (name, ty) = self.any_integer(Access::Read)?;
        Some(format!(
            "{name} {} {}",
            self.random.pick(&["<", ">="]),
            self.integer_literal(ty)
        ))
    }

    fn integer_operand(&mut self, ty: Integer) -> String {
        let is_whole = |kind| matches!(kind, Kind::Integer(_) | Kind::Index);
        match self.variable(Access::Read, is_whole) {
            Some(other) if ty.is_written && self.random.percent(40) => {
                format!("({} as {})", other.name, ty.name)
            }
            _ => atom(&self.integer_literal(ty)),
        }
    }

    fn stir(&mut self, n: &str, ty: Integer) {
        let (other, shift) = (
            self.integer_operand(ty),
            self.random.between(1, ty.bits() - 1),
        );
        let sign = if ty.is_signed() && self.random.percent(50) {
            "-"
        } else {
            ""
        };
        let small = self.random.between(2, 9);
        let change = match self.random.below(if ty.is_written { 20 } else { 10 }) {
            0..=2 => format!("^= {n} << {shift}"),
            3 | 4 => format!("^= {n} >> {shift}"),
            5 => format!("= {n} / {sign}{small} + {n} % {sign}{small}"),
            6 => format!("{}= {other}", self.random.pick(&["^", "|", "&"])),
            7 => format!("= !{n}"),
            8 => format!("= {n} % 11 * {small} + 3"),
            9 => return self.hazardous_stir(n, ty, &other),
            10..=13 => format!(
                "= {n}.wrapping_{}({other})",
                self.random.pick(&["add", "sub", "mul", "mul"])
            ),
            14 => format!(
                "= {n}.saturating_{}({other})",
                self.random.pick(&["add", "sub", "mul"])
            ),
            15 | 16 => format!("= {n} as {} as {}", self.integer_type(), ty.name),
            17 => format!(
                "= {n}.{}({shift})",
                self.random
                    .pick(&["rotate_left", "rotate_right", "wrapping_pow"])
            ),
            18 => format!(
                "^= {n}.{}() as {}",
                self.random
                    .pick(&["count_ones", "leading_zeros", "trailing_zeros"]),
                ty.name
            ),
            _ => format!(
                "= {n}.{}",
                self.random.pick(&[
                    format!("min({other})"),
                    format!("max({other})"),
                    format!("rem_euclid({small})")
                ])
            ),
        };
        emit!(self, "{n} {change};");
    }

    /// It panics for some values: always, or where overflow is checked.
    fn hazardous_stir(&mut self, n: &str, ty: Integer, other: &str) {
        match self.random.below(6) {
            0 => emit!(self, "{n} {}= {n} % 3;", self.random.pick(&["/", "%"])),
            1 => emit!(self, "{n} {}= {n} & 127;", self.random.pick(&["<<", ">>"])),
            2 if ty.is_signed() => emit!(
                self,
                "{n} = {};",
                self.random.pick(&[
                    format!("-{n}"),
                    format!("{n} / ({n} >> {} | 1)", ty.bits() - 1)
                ])
            ),
            _ => emit!(self, "{n} {}= {other};", self.random.pick(&["+", "-", "*"])),
        }
    }

    /// A read that may be out of bounds, and whose value is not needed.
    pub fn needless_read(&mut self) -> Option<()> {
        let (sequence, target) = (
            self.sequence(Access::Read)?,
            self.place(Access::Write)?.text,
        );
        let (text, far) = (sequence.text, self.fresh("far"));
        emit!(
            self,
            "let {far} = if {} {{ {text}.len() }} else {{ 0 }};",
            self.condition()
        );
        let term = match self.random.below(3) {
            0 => format!("(0..2usize).map(|k| {text}[{far} * (1 - k)]).skip(1).sum::<f64>()"),
            1 => format!("[{text}[{far}], {text}[1]][1]"),
            _ => format!("{{ let _unused = &{text}[{far}..{far} + 1]; {text}[0] }}"),
        };
        self.absorb(&target, &term);
        Some(())
    }
}
