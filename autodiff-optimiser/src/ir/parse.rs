//! Reads what `print` writes, as far as the tests of passes need it.

use std::collections::HashMap;
use std::rc::Rc;

use super::{
    Block, Expr, Literal, Loop, Memory, MemoryKind, Op, Path, Program, Rule, Scalar, Slot, Step,
    Stmt, Tables, Type, Var, WriteKind,
};

/// Asserts what a pass makes of a program, and that both are valid. Indentation does not count.
#[track_caller]
pub fn assert_becomes<T>(pass: impl FnOnce(&mut Program) -> T, before: &str, after: &str) {
    let mut program = parse(before);
    program.assert_valid("parse");
    pass(&mut program);
    program.assert_valid("the test's pass");
    let text = program.to_string();
    assert!(
        text.split_whitespace().eq(after.split_whitespace()),
        "it became\n{text}"
    );
}

pub fn parse(text: &str) -> Program {
    let lines = text.lines().map(|line| line.split_whitespace().collect());
    let mut parser = Parser {
        lines: lines
            .filter(|words: &Vec<_>| !words.is_empty())
            .rev()
            .collect(),
        ..Parser::default()
    };
    let body = parser.block();
    let result = parser.lines.pop().expect("a result")[1];
    Program {
        result: parser.var(result),
        tables: parser.tables,
        body,
        ..Program::default()
    }
}

#[derive(Default)]
struct Parser<'s> {
    /// Last first.
    lines: Vec<Vec<&'s str>>,
    tables: Tables,
    vars: HashMap<&'s str, Var>,
    memories: HashMap<&'s str, Memory>,
}

fn parse_type(word: &str) -> Type {
    let (scalar, lanes) = word.split_once('x').unwrap_or((word, "1"));
    Type::single(Scalar::named(scalar).unwrap()).with_lanes(lanes.parse().unwrap())
}

fn parse_kind(words: &[&str]) -> MemoryKind {
    let path = || {
        let position = words[1].trim_start_matches('#').trim_end_matches("[]");
        Rc::new(Path {
            root: Ok(position.parse().unwrap()),
            steps: vec![Step::Index; words[1].matches("[]").count()],
            is_differentiated: words[0] != "constant",
        })
    };
    match words[0] {
        "cell" => MemoryKind::Cell,
        "array" => MemoryKind::Array,
        "tape" => MemoryKind::Tape,
        "gradient" => MemoryKind::Gradient(path()),
        _ => MemoryKind::Input(path()),
    }
}

fn parse_op(word: &str) -> Op {
    use Op::*;
    let plain = [
        Copy,
        Add,
        Subtract,
        Multiply,
        Negate,
        And,
        Or,
        Not,
        Less,
        LessOrEqual,
        Equal,
        Select,
        Cast,
        Chain,
        Splat,
        Total,
    ];
    match word.trim_end_matches(')').split_once('(') {
        Some(("Rule", "div")) => Op::Rule(self::Rule::DIVISION),
        Some(("Rule", name)) => Op::Rule(self::Rule::named(name).unwrap()),
        Some((_, name)) => Method(name.into()),
        None => plain.into_iter().find(|op| op.to_string() == word).unwrap(),
    }
}

impl<'s> Parser<'s> {
    fn var(&mut self, word: &str) -> Var {
        match (word.rsplit_once(':'), word.parse(), word.parse()) {
            (Some((number, ty)), ..) => {
                let code = || Literal::Code(number.trim_matches('`').into());
                let literal = number.parse().map_or_else(|_| code(), Literal::Whole);
                self.tables.literal(parse_type(ty), literal)
            }
            (_, Ok(position), _) => self.tables.position(position),
            (_, _, Ok(truth)) => self.tables.truth(truth),
            _ => self.vars[word],
        }
    }

    fn vars(&mut self, words: &[&str]) -> Vec<Var> {
        words.iter().map(|word| self.var(word)).collect()
    }

    fn define(&mut self, name: &'s str, ty: Type) -> Var {
        *self.vars.entry(name).or_insert_with(|| self.tables.var(ty))
    }

    fn slot(&mut self, words: &[&str]) -> Slot {
        Slot {
            memory: self.memories[words[0].trim_end_matches('?')],
            indices: self.vars(&words[1..]),
            lenient: words[0].ends_with('?'),
        }
    }

    /// Leaves the line that ends the block.
    fn block(&mut self) -> Block {
        let mut block = Vec::new();
        while let Some(words) = self
            .lines
            .pop_if(|words| !["}", "result"].contains(&words[0]))
        {
            block.extend(self.statement(&words));
        }
        block
    }

    fn closed_block(&mut self) -> Block {
        let block = self.block();
        self.lines.pop();
        block
    }

    fn statement(&mut self, words: &[&'s str]) -> Option<Stmt> {
        Some(match *words {
            [name, ty, "=", op, ref operands @ ..] => {
                let (op, args) = match op {
                    "Read" => (self.slot(operands).read(), &operands[1..]),
                    "Length" => (Op::Length(self.memories[operands[0]]), &operands[1..]),
                    _ => (parse_op(op), operands),
                };
                let args = self.vars(args);
                let var = self.define(name.trim_end_matches(':'), parse_type(ty));
                Stmt::Let(var, Expr { op, args })
            }
            [name, ty, ref kind @ ..] if let Some(name) = name.strip_suffix(':') => {
                let memory = self.tables.memory(parse_type(ty), parse_kind(kind));
                self.memories.insert(name, memory);
                return None;
            }
            [kind, ref slot @ .., "<-", value] => {
                let kinds = [WriteKind::Set, WriteKind::Add, WriteKind::Initialise];
                let kind = kinds.into_iter().find(|own| own.to_string() == kind);
                Stmt::Write(self.slot(slot), self.var(value), kind.unwrap())
            }
            ["declare", memory] => Stmt::Declare(self.memories[memory]),
            ["grow", array, length] => Stmt::Grow(self.memories[array], self.var(length)),
            ["require", condition] => Stmt::Require(self.var(condition)),
            ["if", condition, "{"] => {
                let (condition, then) = (self.var(condition), self.block());
                let has_else = self.lines.pop().unwrap().contains(&"else");
                let otherwise = has_else.then(|| self.closed_block());
                Stmt::If(condition, then, otherwise.unwrap_or_default())
            }
            ["loop", counter, count, ref options @ ..] => {
                let (count, counter) = (self.var(count), self.define(counter, Type::INDEX));
                Stmt::Loop(Loop {
                    is_parallel: options.contains(&"parallel"),
                    ..Loop::counted(counter, count, self.closed_block())
                })
            }
            ["label", label, "{"] => Stmt::Labelled(label.parse().unwrap(), self.closed_block()),
            ["leave", label] => Stmt::Leave(label.parse().unwrap()),
            _ => panic!("no statement: {words:?}"),
        })
    }
}
