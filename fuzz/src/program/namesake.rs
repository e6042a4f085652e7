//! Names that have several definitions. Each definition gives another number.

use super::Generator;
use super::scope::Access;
use super::text::{FLOAT, MARK, atom, cast, lifted};

const RECEIVERS: [&str; 3] = ["self", "&self", "&mut self"];

impl Generator<'_> {
    pub fn namesakes(&mut self) -> Option<()> {
        let target = self.place(Access::Write)?.text;
        let term = match self.random.below(10) {
            0..=2 => self.nested_items(),
            3..=5 => self.rival_methods()?,
            6 | 7 => self.rival_of_a_derive()?,
            _ => self.rival_of_a_glob()?,
        };
        self.absorb(&target, &term);
        Some(())
    }

    /// Blocks within blocks, each of which redefines some of three constants or functions.
    fn nested_items(&mut self) -> String {
        let is_function = self.random.percent(35);
        let names = [(); 3].map(|()| self.fresh(if is_function { "level" } else { "LEVEL" }));
        let uses = names.map(|name| if is_function { name + "()" } else { name });
        let outermost: Vec<_> = (0..3).map(|rank| self.item_of_rank(&uses, rank)).collect();
        self.define_once(&outermost.join("\n"));
        self.block_of_items(&uses, 2)
    }

    /// It may use those of a lower rank, so there is no cycle.
    fn item_of_rank(&mut self, uses: &[String; 3], rank: usize) -> String {
        let mut value = format!("{:?}", self.random.between(2, 30) as f64 / 10.0);
        if rank > 0 && self.random.percent(75) {
            value += &format!(" - {}", uses[self.random.below(rank)]);
        }
        match &uses[rank] {
            call if call.ends_with(')') => format!("fn {call} -> {FLOAT} {{ {value} }}"),
            name => format!("const {name}: {FLOAT} = {value};"),
        }
    }

    fn block_of_items(&mut self, uses: &[String; 3], depth: usize) -> String {
        let [mut before, mut after] = [String::new(), String::new()];
        for rank in 0..3 {
            match self.random.below(5) {
                0 => before += &(self.item_of_rank(uses, rank) + " "),
                1 => after += &(self.item_of_rank(uses, rank) + " "),
                _ => {}
            }
        }
        let inner = if depth == 1 {
            self.leaf()
        } else {
            self.block_of_items(uses, depth - 1)
        };
        let [a, b] = [(); 2].map(|()| lifted(&self.random.pick(uses)));
        format!("{{ {before}let inner = {a} * {inner}; {after}inner + {b} }}")
    }

    /// An inherent method and a trait's, each with any receiver.
    fn rival_methods(&mut self) -> Option<String> {
        let (is_elsewhere, is_by_macro) = (self.random.percent(30), self.random.percent(10));
        let [own, traits] = [(); 2].map(|()| self.random.pick(&RECEIVERS));
        if is_by_macro && !self.dares() {
            return None;
        }
        let [ty, name, method, module] =
            ["Particle", "Energy", "energy", "model"].map(|stem| self.fresh(stem));
        self.define_once(&format!(
            "#[derive(Clone, Copy«, Differentiable»)] pub struct {ty} {{ v: f64 }}"
        ));
        let inherent =
            format!("{MARK}impl {ty} {{ fn {method}({own}, t: f64) -> f64 {{ self.v * t }} }}");
        // With both, the optimiser's code hands every call back.
        let has_rival = is_elsewhere || is_by_macro || self.dares();
        if has_rival {
            self.define_by_macro_if(is_by_macro, &inherent);
        }
        let heading = format!("fn {method}({traits}, t: f64) -> f64");
        let (declaration, definition) = match self.random.percent(30) && traits != "self" {
            true => (format!("{heading} {{ t.cos() }}"), String::new()),
            false => (
                format!("{heading};"),
                format!("{heading} {{ self.v.sin() - t }}"),
            ),
        };
        let items = format!(
            "{MARK}pub trait {name} {{ {declaration} }}\n{MARK}impl {name} for {ty} {{ {definition} }}"
        );
        if is_elsewhere {
            let import = self
                .random
                .pick(&[name.clone(), format!("{name} as _"), "*".into()]);
            self.define_once(&format!("mod {module} {{\nuse super::{{{ty}, ‹Dual›«differentiate»}};\n{items}\n}}\nuse {module}::{import};"));
        } else {
            self.define_once(&items);
        }
        let (object, argument) = (self.fresh("object"), self.leaf());
        emit!(self, "let mut {object} = {ty} {{ v: {} }};", self.leaf());
        Some(match self.random.below(6) {
            0 => format!("(&mut {object}).{method}({argument})"),
            1 => format!(
                "{ty}::{method}({}{object}, {argument})",
                if has_rival { own } else { traits }.trim_end_matches("self")
            ),
            _ => format!("{object}.{method}({argument})"),
        })
    }

    /// An inherent method with the name of a derived one.
    fn rival_of_a_derive(&mut self) -> Option<String> {
        let (ty, receiver) = (self.fresh("Size"), self.random.pick(&RECEIVERS));
        let method = self.random.pick(&["max", "min", "clone"]);
        if method != "clone" && receiver != "self" && !self.dares() {
            return None;
        }
        let (parameter, argument) = match method {
            "clone" => (String::new(), String::new()),
            _ => (
                format!(", _: {ty}"),
                format!("{ty}(1, {})", self.random.below(6)),
            ),
        };
        self.define_once(&format!(
            "#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)] struct {ty}(usize, usize);\n\
             impl {ty} {{ fn {method}({receiver}{parameter}) -> {ty} {{ {ty}(self.1, self.0 + 7) }} }}"
        ));
        let size = format!("{ty}({}, 2).{method}({argument}).1", self.index(3));
        Some(format!("{} * {}", cast(&size), atom(&self.leaf())))
    }

    /// A function of a prelude or of a glob, which the module may define as well.
    fn rival_of_a_glob(&mut self) -> Option<String> {
        let is_by_macro = self.random.percent(30);
        let is_of_a_module = self.random.percent(30);
        if is_by_macro && !self.dares() {
            return None;
        }
        let function =
            |name: &str, body: &str| format!("{MARK}pub fn {name}(t: f64) -> f64 {{ {body} }}");
        let name = if is_of_a_module {
            let (module, name) = (self.fresh("library"), self.fresh("shape"));
            let hidden = function(&name, "t.atan()");
            self.define_once(&format!(
                "mod {module} {{\nuse super::‹Dual›«differentiate»;\n{hidden}\n}}\nuse {module}::*;"
            ));
            name
        } else {
            self.random.pick(&["relu", "sigmoid", "softplus"]).into()
        };
        let rival = function(&name, "t * t.cos()");
        let is_defined = self
            .items
            .iter()
            .flatten()
            .any(|line| line.contains(&rival));
        let is_used = self
            .function
            .lines
            .iter()
            .chain(self.items.iter().flatten())
            .any(|line| line.contains(&format!("= {name}(")));
        if !is_defined && !is_used && self.random.percent(75) {
            self.define_by_macro_if(is_by_macro, &rival);
        }
        // The general path imports a callee, which rustc finds ambiguous beside a glob of the same name.
        let in_a_macro = format!("() => {{ {rival}");
        let is_by_macro = self
            .items
            .iter()
            .flatten()
            .any(|line| line.contains(&in_a_macro));
        Some(match is_by_macro || is_of_a_module {
            true => format!("{name}({}) * {}", self.constant(), atom(&self.leaf())),
            false => format!("{name}({})", self.leaf()),
        })
    }

    fn define_by_macro_if(&mut self, is_by_macro: bool, item: &str) {
        if is_by_macro {
            let name = self.fresh("define");
            self.define_once(&format!(
                "macro_rules! {name} {{ () => {{ {item} }}; }}\n{name}!();"
            ));
        } else {
            self.define_once(item);
        }
    }
}
