//! The scratch Cargo project in which batches are compiled and run.

use crate::manifest::manifests;
use crate::options::Options;
use oracle::Verdict;
use std::fs::{self, File};
use std::io;
use std::path::{self, PathBuf};
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

/// Programs end within milliseconds; this only stops a miscompiled loop.
const PATIENCE: Duration = Duration::from_secs(30);

/// Some programs are meant to panic.
const ALLOW: &str = "#![allow(warnings, arithmetic_overflow, unconditional_panic)]\n";

pub struct Project<'a> {
    options: &'a Options,
    root: PathBuf,
}

impl<'a> Project<'a> {
    pub fn create(options: &'a Options) -> io::Result<Self> {
        let root = path::absolute(&options.work)?;
        for (directory, manifest) in manifests(options)? {
            fs::create_dir_all(root.join(directory).join("src"))?;
            fs::write(root.join(directory).join("Cargo.toml"), manifest)?;
        }
        Ok(Self { options, root })
    }

    pub fn source(&self, seed: u64) -> PathBuf {
        self.root.join(format!("src/seed_{seed}.rs"))
    }

    fn oracle_source(&self, seed: u64) -> PathBuf {
        self.root.join(format!("references/src/oracle_{seed}.rs"))
    }

    pub fn add(&self, seed: u64) -> io::Result<()> {
        let program = self.options.program(seed);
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
        let modules: String = seeds
            .iter()
            .map(|seed| format!("pub mod oracle_{seed};\n"))
            .collect();
        fs::write(
            self.root.join("references/src/lib.rs"),
            format!("{ALLOW}{modules}"),
        )?;
        // Without this, LLVM copies every `#[inline(always)]` function even where it does not optimise.
        let no_inlining =
            (self.options.profile == "optimiser").then_some("-Cno-prepopulate-passes");
        let output = Command::new(std::env::var_os("CARGO").unwrap_or("cargo".into()))
            .args([
                "rustc",
                "--quiet",
                "--color=never",
                "--message-format=short",
            ])
            .args(["--target-dir", "target"])
            .args(["--profile", self.options.profile])
            .args(["--bin", "batch", "--", "--cap-lints=allow"])
            .args(no_inlining)
            .current_dir(&self.root)
            .output()?;
        Ok((!output.status.success()).then(|| String::from_utf8_lossy(&output.stderr).into()))
    }

    fn main_source(&self, seeds: &[u64]) -> String {
        let (mut modules, mut subjects) = (String::new(), String::new());
        for seed in seeds {
            let f = format!("seed_{seed}::f");
            modules += &format!("mod seed_{seed};\n");
            subjects += &format!(
                "oracle::Subject {{ seed: {seed}, points: seed_{seed}::POINTS, fast_path: {f}::FAST_PATH, \
                 oracle: references::oracle_{seed}::f, entries: {} }},\n",
                self.entries(&f)
            );
        }
        format!(
            "{ALLOW}{modules}static SUBJECTS: &[oracle::Subject] = &[\n{subjects}];\n\
             fn main() -> std::process::ExitCode {{ oracle::run(SUBJECTS, {:?}) }}\n",
            self.options.tolerance
        )
    }

    fn entries(&self, f: &str) -> String {
        if self.options.optimiser {
            return format!("{f}::ENTRIES");
        }
        let second_order = if self.options.second {
            format!("Some((|x, v| {f}::hvp(x, v), |x| {f}::hessian(x).as_slice().to_vec()))")
        } else {
            "None".into()
        };
        format!(
            "oracle::Entries::Public {{ plain: {f}, reverse: |x| {f}::value_and_grad(x), \
             forward: |x, v| {f}::jvp(x, v), second_order: {second_order} }}"
        )
    }

    /// Runs one program in a process of its own, so that a crash or a hang takes no other with it.
    pub fn execute(&self, seed: u64) -> io::Result<Result<Verdict, String>> {
        let profile = self.options.profile.replace("dev", "debug");
        let log = self.root.join("stderr.log");
        let mut child = Command::new(self.root.join("target").join(profile).join("batch"))
            .arg(seed.to_string())
            .env("RUST_BACKTRACE", "0")
            .env("RAYON_NUM_THREADS", (1 + seed % 3).to_string())
            .stdout(Stdio::piped())
            .stderr(File::create(&log)?)
            .spawn()?;
        let start = Instant::now();
        while child.try_wait()?.is_none() {
            if start.elapsed() > PATIENCE {
                child.kill()?;
                child.wait()?;
                return Ok(Err(format!("still running after {PATIENCE:?}")));
            }
            std::thread::sleep(Duration::from_millis(1));
        }
        let output = child.wait_with_output()?;
        Ok(
            match Verdict::read(&String::from_utf8_lossy(&output.stdout)) {
                Some(verdict) if output.status.success() => Ok(verdict),
                _ => Err(format!("{}{}", fs::read_to_string(log)?, output.status)),
            },
        )
    }
}
