//! Files that are passed in place of a safetensors file, and what to do about each.

const OF_TORCH: &str = "a file of `torch.save` or another archive; in Python, load its tensors and write them with `safetensors.torch.save_file`";
const OF_GIT: &str = "Git LFS's pointer to one; fetch the file with `git lfs pull`, or from a link with `resolve` in place of `raw`";
const OF_THE_WEB: &str =
    "a web page; download the file from a link with `resolve` in place of `blob`";
const OF_JSON: &str =
    "JSON; if it is the index of several shards, load each of them with `load_lenient`";

const STARTS: [(&[u8], &str); 6] = [
    (b"PK\x03\x04", OF_TORCH),
    (b"\x80\x02\x8a\x0a", OF_TORCH),
    (b"version https://git-lfs", OF_GIT),
    (b"<!doctype", OF_THE_WEB),
    (b"<html", OF_THE_WEB),
    (b"{\n  \"", OF_JSON),
];

/// What a file that could not be parsed is instead.
pub fn name(bytes: &[u8]) -> Option<&'static str> {
    let begins = |start: &[u8]| {
        (bytes.get(..start.len())).is_some_and(|own| own.eq_ignore_ascii_case(start))
    };
    STARTS.iter().find(|row| begins(row.0)).map(|row| row.1)
}
