//! Each module at the top imports only from those that `lib.rs` declares before it.

use std::fs;
use std::path::{Path, PathBuf};

fn files_under(path: &Path) -> Vec<PathBuf> {
    match fs::read_dir(path) {
        Ok(entries) => entries
            .flat_map(|entry| files_under(&entry.unwrap().path()))
            .collect(),
        Err(_) => vec![path.with_extension("rs")],
    }
}

#[test]
fn no_layer_imports_from_a_later_one() {
    let sources = Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
    let root = fs::read_to_string(sources.join("lib.rs")).unwrap();
    let layers: Vec<&str> = root
        .lines()
        .filter_map(|line| line.trim_start_matches("pub ").strip_prefix("mod "))
        .map(|name| name.trim_end_matches(';'))
        .filter(|&name| name != "vocabulary")
        .collect();
    assert!(layers.contains(&"protocol"));

    for (height, layer) in layers.iter().enumerate() {
        for file in files_under(&sources.join(layer)) {
            let text = fs::read_to_string(&file).unwrap();
            for (start, prefix) in text.match_indices("crate::") {
                // An exported macro can only name what is public.
                if text[..start].ends_with('$') && text.contains("#[macro_export]") {
                    continue;
                }
                let path = &text[start + prefix.len()..];
                assert!(
                    layers[..=height]
                        .iter()
                        .any(|below| path.starts_with(below)),
                    "{} names `crate::{}`, which is not in a layer up to `{layer}`",
                    file.display(),
                    path.lines().next().unwrap(),
                );
            }
        }
    }
}
