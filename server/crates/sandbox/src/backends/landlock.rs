//! Enforces a policy with Landlock, in the calling process.

use std::io;
use std::path::Path;

use landlock::{
    ABI, Access as _, AccessFs, BitFlags, CompatLevel, Compatible, PathBeneath, Ruleset, RulesetAttr, RulesetCreated,
    RulesetCreatedAttr, RulesetError, Scope,
};
use rustix::fs::{FileType, Mode, OFlags};
use rustix::thread::{CapabilitySet, capabilities, set_capabilities};

use crate::policy::{Access, Rules};

/// The first version that stops files from being truncated (Linux 6.2).
const REQUIRED: ABI = ABI::V3;
const DEVICES: [&str; 5] = ["/dev/null", "/dev/zero", "/dev/full", "/dev/random", "/dev/urandom"];

pub fn restrict(root: &Path, mut rules: Rules) -> io::Result<()> {
    rules.retain(|path, _| path.exists());
    rules.entry("/".into()).or_insert(Access::Read);
    rules.insert("/dev".into(), Access::Deny);
    rules.extend(DEVICES.map(|device| (device.into(), Access::Write)));
    enforce(root, &rules).map_err(io::Error::other)?;
    drop_capabilities()
}

/// Drops the calling thread's capabilities except `DAC_OVERRIDE`, which root needs in another user's directory.
pub fn drop_capabilities() -> io::Result<()> {
    let mut sets = capabilities(None)?;
    for set in [&mut sets.effective, &mut sets.permitted, &mut sets.inheritable] {
        *set &= CapabilitySet::DAC_OVERRIDE;
    }
    Ok(set_capabilities(None, sets)?)
}

fn enforce(root: &Path, rules: &Rules) -> Result<(), RulesetError> {
    let ruleset = Ruleset::default()
        .set_compatibility(CompatLevel::HardRequirement)
        .handle_access(AccessFs::from_all(REQUIRED))?
        .set_compatibility(CompatLevel::BestEffort)
        .scope(Scope::from_all(ABI::V6))?
        .create()?;
    let mut grants = Grants { ruleset, root, rules };
    for (path, access) in rules {
        match access {
            Access::Deny => {}
            Access::Read => grants.grant_tree(path, AccessFs::from_read(REQUIRED))?,
            Access::Write => {
                grants.grant_tree(path, AccessFs::from_all(REQUIRED) & !(AccessFs::MakeBlock | AccessFs::MakeChar))?
            }
        }
    }
    grants.ruleset.restrict_self().map(drop)
}

struct Grants<'a> {
    ruleset: RulesetCreated,
    root: &'a Path,
    rules: &'a Rules,
}

impl Grants<'_> {
    /// Landlock rules only allow, and apply recursively. So a path is excluded by granting its siblings.
    fn grant_tree(&mut self, path: &Path, rights: BitFlags<AccessFs>) -> Result<(), RulesetError> {
        let writes = rights.contains(AccessFs::WriteFile);
        let allows_less = |access| access == Access::Deny || (writes && access == Access::Read);
        if !self.rules.iter().any(|(other, access)| allows_less(*access) && other.starts_with(path)) {
            return self.grant(path, rights);
        }
        if path.starts_with(self.root) {
            self.grant(path, AccessFs::ReadDir.into())?;
        }
        let children = path.read_dir().into_iter().flatten().flatten().map(|entry| entry.path());
        children.filter(|child| !self.rules.contains_key(child)).try_for_each(|child| self.grant_tree(&child, rights))
    }

    fn grant(&mut self, path: &Path, rights: BitFlags<AccessFs>) -> Result<(), RulesetError> {
        // A symlink gets no rule: its target has its own.
        let flags = OFlags::PATH | OFlags::NOFOLLOW | OFlags::CLOEXEC;
        let Ok(handle) = rustix::fs::open(path, flags, Mode::empty()) else { return Ok(()) };
        let rights = match rustix::fs::fstat(&handle).map(|stat| FileType::from_raw_mode(stat.st_mode)) {
            Ok(FileType::Directory) => rights,
            Ok(FileType::Symlink) | Err(_) => return Ok(()),
            Ok(_) => rights & AccessFs::from_file(REQUIRED),
        };
        (&mut self.ruleset).add_rule(PathBeneath::new(handle, rights)).map(drop)
    }
}
