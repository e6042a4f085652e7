//! References held in variables. Each lives for a region of a few statements.

use super::Generator;
use super::helper::Helper;
use super::scope::{Access, Kind, Variable};
use super::text::compound;

impl Generator<'_> {
    pub fn borrow(&mut self) -> Option<()> {
        let name = self.fresh("r");
        self.scoped(|g| match g.random.below(7) {
            0 | 1 => g.scalar_reference(&name),
            2 | 3 => g.chosen_reference(&name),
            4 => g.shared_reference(&name),
            _ => g.subslice(&name),
        })
    }

    fn write_through(&mut self, name: &str) {
        self.declare(Variable::mutable(name, Kind::Scalar).behind_reference());
        if self.random.percent(50) {
            self.body([]);
        }
        self.assign_to(&format!("*{name}"));
    }

    fn scalar_reference(&mut self, name: &str) -> Option<()> {
        let place = self.place(Access::Write)?;
        emit!(self, "let {name} = &mut {};", place.text);
        self.hide(&place.root);
        self.write_through(name);
        Some(())
    }

    fn chosen_reference(&mut self, name: &str) -> Option<()> {
        self.dares().then_some(())?;
        let condition = self.condition();
        let first = self.place(Access::Write)?;
        self.hide(&first.root);
        let second = self.place(Access::Write)?;
        self.hide(&second.root);
        let (first, second) = (first.text, second.text);
        if self.random.percent(30) {
            emit!(
                self,
                "let {name} = {}(&mut {first}, &mut {second});",
                self.helper(Helper::Larger)
            );
        } else {
            emit!(
                self,
                "let {name} = if {condition} {{ &mut {first} }} else {{ &mut {second} }};"
            );
        }
        self.write_through(name);
        Some(())
    }

    fn shared_reference(&mut self, name: &str) -> Option<()> {
        let (first, second) = (self.place(Access::Read)?, self.place(Access::Read)?);
        self.freeze(&first.root);
        self.freeze(&second.root);
        let target = self.place(Access::Write)?.text;
        let condition = self.condition();
        emit!(
            self,
            "let {name} = if {condition} {{ &{} }} else {{ &{} }};",
            first.text,
            second.text
        );
        self.body([Variable::shared(name, Kind::Scalar).behind_reference()]);
        emit!(
            self,
            "{};",
            compound(&target, "+=", &format!("({name} * {name}).sin()"))
        );
        Some(())
    }

    fn subslice(&mut self, name: &str) -> Option<()> {
        let sequence = self
            .sequence(Access::Write)
            .filter(|sequence| sequence.length > 2)?;
        let (text, head) = (&sequence.text, self.fresh("head"));
        self.hide(&sequence.root);
        self.declare(Variable::mutable(name, Kind::Slice(sequence.length - 1)).behind_reference());
        match self.random.below(3) {
            0 => emit!(self, "let {name} = &mut {text}[1..];"),
            1 => {
                emit!(self, "let ({head}, {name}) = {text}.split_at_mut(1);");
                self.assign_to(&format!("{head}[0]"));
            }
            _ => {
                emit!(
                    self,
                    "let ({head}, {name}) = {text}.split_first_mut().unwrap();"
                );
                self.declare(Variable::mutable(&head, Kind::Scalar).behind_reference());
            }
        }
        self.body([]);
        Some(())
    }
}
