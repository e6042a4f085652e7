//! Loops, branches and jumps.

use super::Generator;
use super::scope::{Access, Kind, VEC_FLOOR, Variable};

impl Generator<'_> {
    pub fn repetition(&mut self) -> Option<()> {
        let label = self.random.percent(35).then(|| self.fresh("'l"));
        let prefix = label
            .as_ref()
            .map_or(String::new(), |label| format!("{label}: "));
        self.scoped(|g| {
            let bindings = match g.random.below(10) {
                0..=4 => g.counted_header(&prefix),
                5 | 6 => g.reading_header(&prefix)?,
                7 | 8 => g.writing_header(&prefix)?,
                _ => g.popping_header(&prefix)?,
            };
            g.function.loops.push(label);
            let jump_first = g.random.percent(50);
            g.function.variables.extend(bindings);
            if jump_first && g.random.percent(40) {
                g.jump();
            }
            g.body([]);
            if !jump_first && g.random.percent(30) {
                g.jump();
            }
            g.function.loops.pop();
            emit!(g, "}}");
            Some(())
        })
    }

    pub fn perhaps_in_a_loop(&mut self, write: impl FnOnce(&mut Self)) {
        if self.random.percent(35) {
            return self.scoped(write);
        }
        // The optimiser unrolls a short loop whose count it knows.
        let count = match self.function.call_depth == 0 && self.random.percent(60) {
            true => "x.len()".into(),
            false => format!("{}usize", self.random.between(2, 3)),
        };
        let i = self.fresh("i");
        emit!(self, "for {i} in 0..{count} {{");
        self.function.loops.push(None);
        self.scoped(|g| {
            g.declare(Variable::shared(&i, Kind::Index));
            write(g);
        });
        self.function.loops.pop();
        emit!(self, "}}");
    }

    fn counted_header(&mut self, prefix: &str) -> Vec<Variable> {
        let outermost = self.function.loops.is_empty() && self.function.call_depth == 0;
        let (low, high) = if self.long && outermost {
            (17, 300)
        } else {
            (2, 4)
        };
        let (count, i) = (self.random.between(low, high), self.fresh("i"));
        match self.random.below(8) {
            0 => emit!(self, "{prefix}for {i} in (0..{count}).rev() {{"),
            1 => emit!(self, "{prefix}for {i} in (1..={}).step_by(2) {{", 2 * count),
            // The counter advances first, so that `continue` cannot skip it.
            2 => {
                emit!(self, "let mut {i} = 0;");
                emit!(self, "{prefix}while {i} < {count} {{");
                emit!(self, "{i} += 1;");
            }
            3 => {
                emit!(self, "let mut {i} = 0;");
                emit!(self, "{prefix}loop {{");
                emit!(self, "{i} += 1;");
                emit!(self, "if {i} > {count} {{ break; }}");
            }
            _ => emit!(self, "{prefix}for {i} in 0..{count} {{"),
        }
        vec![Variable::shared(&i, Kind::Index)]
    }

    fn reading_header(&mut self, prefix: &str) -> Option<Vec<Variable>> {
        let sequence = self.sequence(Access::Read)?;
        let (text, e, i) = (&sequence.text, self.fresh("e"), self.fresh("i"));
        let element = Variable::shared(&e, Kind::Scalar);
        self.freeze(&sequence.root);
        Some(match self.random.below(4) {
            0 => {
                emit!(
                    self,
                    "{prefix}for ({i}, &{e}) in {text}.iter().enumerate() {{"
                );
                vec![Variable::shared(&i, Kind::Index), element]
            }
            1 => {
                emit!(self, "{prefix}for {e} in {text}.windows(2) {{");
                vec![Variable::shared(&e, Kind::Slice(2)).behind_reference()]
            }
            2 => {
                let chain = self.scoped(|g| {
                    g.function.variables.retain(|variable| !variable.mutable);
                    g.chain()
                })?;
                emit!(self, "{prefix}for {e} in {chain} {{");
                vec![element]
            }
            _ => {
                emit!(self, "{prefix}for {e} in {text}.iter() {{");
                vec![element.behind_reference()]
            }
        })
    }

    fn writing_header(&mut self, prefix: &str) -> Option<Vec<Variable>> {
        let sequence = self.sequence(Access::Write)?;
        let (text, e, other) = (&sequence.text, self.fresh("e"), self.fresh("u"));
        let element = Variable::mutable(&e, Kind::Scalar).behind_reference();
        let form = self.random.below(5);
        if form < 2 {
            emit!(self, "{prefix}for {other} in 1..{text}.len() {{");
            let previous = format!("{text}[{other} - 1]");
            emit!(
                self,
                "{text}[{other}] = ({text}[{other}] * {previous}).sin() + {};",
                self.bounded(0)
            );
            // The range was fixed on entry, so the body must not change the length.
            self.freeze(&sequence.root);
            return Some(vec![Variable::shared(&other, Kind::Index)]);
        }
        self.hide(&sequence.root);
        Some(match (form, self.sequence(Access::Read)) {
            (2, Some(source)) => {
                self.freeze(&source.root);
                let source = source.text;
                emit!(
                    self,
                    "{prefix}for ({e}, &{other}) in {text}.iter_mut().zip({source}.iter()) {{"
                );
                vec![element, Variable::shared(&other, Kind::Scalar)]
            }
            (3, _) => {
                emit!(self, "{prefix}for {e} in {text}.chunks_exact_mut(2) {{");
                vec![Variable::mutable(&e, Kind::Slice(2)).behind_reference()]
            }
            _ => {
                emit!(self, "{prefix}for {e} in {text}.iter_mut() {{");
                vec![element]
            }
        })
    }

    fn popping_header(&mut self, prefix: &str) -> Option<Vec<Variable>> {
        let v = self.variable(Access::Write, |kind| kind == Kind::Vec)?.name;
        let (stack, e) = (self.fresh("stack"), self.fresh("e"));
        if self.random.percent(50) {
            emit!(self, "let mut {stack} = {v}[..{VEC_FLOOR}].to_vec();");
            emit!(self, "{prefix}while let Some({e}) = {stack}.pop() {{");
        } else {
            emit!(self, "{v}.push({});", self.value());
            emit!(self, "{prefix}while {v}.len() > {VEC_FLOOR} {{");
            emit!(self, "let Some({e}) = {v}.pop() else {{ break }};");
            self.freeze(&v);
        }
        Some(vec![Variable::shared(&e, Kind::Scalar)])
    }

    pub fn branch(&mut self) -> Option<()> {
        match self.random.below(8) {
            0 | 1 => self.if_let()?,
            2 => self.match_on_index()?,
            3 => self.labelled_block()?,
            _ => {
                emit!(self, "if {} {{", self.condition());
                self.body([]);
                if self.random.percent(50) {
                    emit!(self, "}} else {{");
                    self.body([]);
                }
            }
        }
        emit!(self, "}}");
        Some(())
    }

    fn if_let(&mut self) -> Option<()> {
        let t = self.fresh("t");
        let Some(option) = self.variable(Access::Write, |kind| kind == Kind::Option) else {
            let sequence = self.sequence(Access::Read)?;
            let index = self.index(sequence.length + 1);
            emit!(
                self,
                "if let Some(&{t}) = {}.get({index}) {{",
                sequence.text
            );
            self.body([Variable::shared(&t, Kind::Scalar)]);
            return Some(());
        };
        if self.random.percent(50) {
            emit!(self, "if let Some({t}) = &mut {} {{", option.name);
            let payload = Variable::mutable(&t, Kind::Scalar).behind_reference();
            self.without(&option.name, |g| g.body([payload]));
        } else {
            emit!(self, "if let Some({t}) = {} {{", option.name);
            self.body([Variable::shared(&t, Kind::Scalar)]);
        }
        Some(())
    }

    fn match_on_index(&mut self) -> Option<()> {
        let counter = self
            .variable(Access::Read, |kind| kind == Kind::Index)?
            .name;
        let (first, second) = (
            self.place(Access::Write)?.text,
            self.place(Access::Write)?.text,
        );
        emit!(self, "match {counter} % 3 {{");
        emit!(self, "0 => {first} = {},", self.value());
        emit!(
            self,
            "1 if {} => {second} = {},",
            self.condition(),
            self.value()
        );
        emit!(self, "_ => {{}}");
        Some(())
    }

    /// Leaves the block open, like the other branches.
    fn labelled_block(&mut self) -> Option<()> {
        let (place, label) = (self.place(Access::Write)?.text, self.fresh("'b"));
        emit!(self, "{label}: {{");
        self.assign_to(&place);
        emit!(self, "if {} {{ break {label}; }}", self.condition());
        self.assignment();
        Some(())
    }

    pub fn jump(&mut self) -> Option<()> {
        let loops = self.function.loops.clone();
        let jump = if !loops.is_empty() && self.random.percent(85) {
            let keyword = self.random.pick(&["break", "continue"]);
            match self.random.pick(&loops) {
                Some(label) => format!("{keyword} {label}"),
                None => keyword.into(),
            }
        } else if self.function.is_enclosed {
            return None;
        } else if self.function.nesting == 0 && self.random.percent(60) {
            // Frequent returns would leave the rest of the program untested.
            return None;
        } else if self.function.returns_value {
            format!("return {}", self.expression(1))
        } else {
            "return".into()
        };
        emit!(self, "if {} {{ {jump}; }}", self.condition());
        Some(())
    }
}
