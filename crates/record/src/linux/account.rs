//! A user's name, home and groups.
//!
//! The system's own programs look them up. To ask LDAP or systemd itself, a statically linked
//! gcscope would have to load modules made for another C library, which can crash it.

use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::OsStrExt;
use std::process::Command;

pub(super) struct Account {
    pub(super) name: OsString,
    pub(super) home: OsString,
    pub(super) groups: Vec<u32>,
}

pub(super) fn account(user: u32) -> Option<Account> {
    let entry = ask("getent", "passwd", user.to_string().as_ref())?;
    let fields = Vec::from_iter(entry.split(|&byte| byte == b':').map(OsStr::from_bytes));
    let [name, _, _, _, _, home, _] = fields[..] else { return None };
    let groups = String::from_utf8(ask("id", "-G", name)?).ok()?;
    let groups = groups.split_whitespace().map(|id| id.parse().ok()).collect::<Option<_>>()?;
    Some(Account { name: name.into(), home: home.into(), groups })
}

fn ask(program: &str, question: &str, key: &OsStr) -> Option<Vec<u8>> {
    // This runs as root, so it does not search the caller's PATH. The last directory is NixOS's.
    const SYSTEM_PATH: &str = "/usr/bin:/bin:/run/current-system/sw/bin";
    let output = Command::new(program).env("PATH", SYSTEM_PATH).arg(question).arg(key).output();
    output.ok().filter(|output| output.status.success()).map(|output| output.stdout)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn root_has_an_account_and_an_unused_id_has_none() {
        let root = account(0).unwrap();
        assert!(root.name == "root" && root.home.as_bytes().starts_with(b"/"));
        assert!(root.groups.contains(&0));
        assert!(account(4_000_000_123).is_none());
    }
}
