//! The scratch Cargo project in which batches are compiled and run.

use crate::options::Options;
use crate::program::Program;
use std::fs::{self, File};
use std::io;
use std::path::{self, Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

/// Programs end within milliseconds; this only stops a miscompiled loop.
const PATIENCE: Duration = Duration::from_secs(30);

pub enum Outcome {
    Passed {
        skipped_points: usize,
        points: usize,
        has_fast_path: bool,
    },
    Failed(String),
}

pub struct Project<'a> {
    options: &'a Options,
    root: PathBuf,
}

impl<'a> Project<'a> {
    pub fn create(options: &'a Options) -> io::Result<Self> {
        let root = path::absolute(&options.work)?;
        let library = path::absolute(&options.library)?;
        let oracle = Path::new(env!("CARGO_MANIFEST_DIR")).join("oracle");
        let manifest = format!(
            "[package]\nname = \"batch\"\nedition = \"2024\"\n\n[workspace]\n\n\
             [dependencies]\ndifferentiate = {{ path = {library:?}, default-features = false, features = [\"std\"] }}\n\
             oracle = {{ path = {oracle:?} }}\n\n\
             [profile.dev]\ndebug = false\nincremental = false\n\n\
             [profile.dev.package.oracle]\nopt-level = 2\n\n\
             [profile.fast-path]\ninherits = \"dev\"\ndebug-assertions = false\n"
        );
        fs::create_dir_all(root.join("src"))?;
        fs::write(root.join("Cargo.toml"), manifest)?;
        Ok(Self { options, root })
    }

    pub fn source(&self, seed: u64) -> PathBuf {
        self.root.join(format!("src/seed_{seed}.rs"))
    }

    fn oracle_source(&self, seed: u64) -> PathBuf {
        self.root.join(format!("src/oracle_{seed}.rs"))
    }

    pub fn add(&self, seed: u64) -> io::Result<()> {
        let program = Program::generate(seed, self.options.style);
        fs::write(self.source(seed), program.annotated(self.options.second))?;
        fs::write(self.oracle_source(seed), program.oracle())
    }

    pub fn remove(&self, seed: u64) -> io::Result<()> {
        fs::remove_file(self.source(seed))?;
        fs::remove_file(self.oracle_source(seed))
    }

    /// Builds one executable for `seeds`. Returns the compiler's errors, if there are any.
    pub fn build(&self, seeds: &[u64]) -> io::Result<Option<String>> {
        fs::write(self.root.join("src/main.rs"), self.main_source(seeds))?;
        let output = Command::new(std::env::var_os("CARGO").unwrap_or("cargo".into()))
            .args([
                "build",
                "--quiet",
                "--color=never",
                "--message-format=short",
            ])
            .args(["--target-dir", "target"])
            .args(["--profile", self.options.profile])
            .current_dir(&self.root)
            .output()?;
        Ok((!output.status.success()).then(|| String::from_utf8_lossy(&output.stderr).into()))
    }

    fn main_source(&self, seeds: &[u64]) -> String {
        let (mut modules, mut subjects) = (String::new(), String::new());
        for seed in seeds {
            let f = format!("seed_{seed}::f");
            let second_order = if self.options.second {
                format!(
                    "hvp: Some(|x, v| {f}::hvp(x, v)), \
                     hessian: Some(|x| {f}::hessian(x).as_slice().to_vec())"
                )
            } else {
                "hvp: None, hessian: None".into()
            };
            modules += &format!("mod seed_{seed};\nmod oracle_{seed};\n");
            subjects += &format!(
                "oracle::Subject {{ seed: {seed}, points: seed_{seed}::POINTS, \
                 has_fast_path: {f}::FAST_PATH.is_ok(), oracle: oracle_{seed}::f, plain: {f}, reverse: |x| {f}::value_and_grad(x), \
                 forward: |x, v| {f}::jvp(x, v), {second_order} }},\n"
            );
        }
        format!(
            "#![allow(warnings)]\n{modules}\
             fn main() -> std::process::ExitCode {{\noracle::run(&[\n{subjects}], {:?})\n}}\n",
            self.options.tolerance
        )
    }

    /// Runs one program in a process of its own, so that a crash or a hang takes no other with it.
    pub fn execute(&self, seed: u64) -> io::Result<Outcome> {
        let profile = self.options.profile.replace("dev", "debug");
        let log = self.root.join("stderr.log");
        let mut child = Command::new(self.root.join("target").join(profile).join("batch"))
            .arg(seed.to_string())
            .stdout(Stdio::piped())
            .stderr(File::create(&log)?)
            .spawn()?;
        let start = Instant::now();
        while child.try_wait()?.is_none() {
            if start.elapsed() > PATIENCE {
                child.kill()?;
                child.wait()?;
                return Ok(Outcome::Failed(format!("still running after {PATIENCE:?}")));
            }
            std::thread::sleep(Duration::from_millis(1));
        }
        let output = child.wait_with_output()?;
        let counts = String::from_utf8_lossy(&output.stdout);
        let counts: Vec<usize> = counts.split_whitespace().flat_map(str::parse).collect();
        Ok(match counts[..] {
            [skipped_points, points, fast] if output.status.success() => Outcome::Passed {
                skipped_points,
                points,
                has_fast_path: fast == 1,
            },
            _ => Outcome::Failed(format!("{}{}", fs::read_to_string(log)?, output.status)),
        })
    }
}
