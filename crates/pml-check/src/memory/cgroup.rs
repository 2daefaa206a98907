//! What Linux's control groups leave to this process.
//!
//! A limit may be set on any group above ours, and everything below that group shares it: the other
//! steps of a Slurm job, or the other containers of a pod. `sysinfo` either leaves those out or
//! counts the file cache as used, though the kernel gives it back.

use std::fs;
use std::path::Path;

/// The names in a group's folder.
struct Version {
    mount: &'static str,
    limit: &'static str,
    usage: &'static str,
    /// Lines of `memory.stat`.
    reclaimable: &'static [&'static str],
}

const V1: Version = Version {
    mount: "sys/fs/cgroup/memory",
    limit: "memory.limit_in_bytes",
    usage: "memory.usage_in_bytes",
    reclaimable: &["total_active_file", "total_inactive_file"],
};

const V2: Version = Version {
    mount: "sys/fs/cgroup",
    limit: "memory.max",
    usage: "memory.current",
    reclaimable: &["active_file", "inactive_file", "slab_reclaimable"],
};

/// How version 1 says that there is no limit is a number above this.
const UNLIMITED: u64 = 1 << 62;

/// How many more bytes the process may take before one of its control groups is full.
pub fn room_in_cgroups() -> Option<u64> {
    room_under(Path::new("/"))
}

fn room_under(root: &Path) -> Option<u64> {
    let memberships = fs::read_to_string(root.join("proc/self/cgroup")).ok()?;
    let rooms = memberships.lines().filter_map(|line| {
        let (controllers, group) = line.split_once(':')?.1.split_once(":/")?;
        let version = match controllers {
            "" => V2,
            _ if controllers.split(',').any(|name| name == "memory") => V1,
            _ => return None,
        };
        let mount = root.join(version.mount);
        let groups = Path::new(group).ancestors();
        (groups.filter_map(|group| version.room_in(&mount.join(group)))).min()
    });
    rooms.min()
}

impl Version {
    fn room_in(&self, group: &Path) -> Option<u64> {
        let read = |name| fs::read_to_string(group.join(name)).ok();
        let number = |text: &str| text.trim().parse::<u64>().ok();
        let limit = number(&read(self.limit)?).filter(|&limit| limit < UNLIMITED)?;
        let usage = number(&read(self.usage)?)?;
        let statistics = read("memory.stat").unwrap_or_default();
        let reclaimable = (statistics.lines().filter_map(|line| line.split_once(' ')))
            .filter(|(name, _)| self.reclaimable.contains(name))
            .filter_map(|(_, bytes)| number(bytes));
        Some(limit.saturating_sub(usage.saturating_sub(reclaimable.sum())))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Each group has its path, its limit, its usage and its file cache.
    fn room(version: &Version, membership: &str, groups: &[(&str, &str, u64, u64)]) -> Option<u64> {
        let root = tempfile::tempdir().unwrap();
        let write = |folder: &Path, name, text: &str| {
            let folder = root.path().join(folder);
            fs::create_dir_all(&folder).unwrap();
            fs::write(folder.join(name), format!("{text}\n")).unwrap();
        };
        write(Path::new("proc/self"), "cgroup", membership);
        for &(group, limit, usage, cache) in groups {
            let group = Path::new(version.mount).join(group);
            write(&group, version.limit, limit);
            write(&group, version.usage, &usage.to_string());
            let statistics = format!("shmem 7\n{} {cache}", version.reclaimable[0]);
            write(&group, "memory.stat", &statistics);
        }
        room_under(root.path())
    }

    #[test]
    fn the_other_users_of_a_parent_count_and_the_file_cache_does_not() {
        for (version, membership, none) in [
            (V2, "0::/job/step", "max"),
            (
                V1,
                "5:cpu:/\n4:memory:/job/step\n0::/",
                "9223372036854771712",
            ),
        ] {
            let room = |parent, own| {
                let groups = [("job", parent, 900, 200), ("job/step", own, 10, 0)];
                room(&version, membership, &groups)
            };
            assert_eq!(room("1000", none), Some(300));
            assert_eq!(room("1000", "500"), Some(300));
            assert_eq!(room("1000", "100"), Some(90));
            assert_eq!(room("600", none), Some(0));
            assert_eq!(room(none, none), None);
        }
    }

    #[test]
    fn a_container_sees_its_own_group_at_the_top() {
        assert_eq!(room(&V2, "0::/", &[("", "100", 30, 0)]), Some(70));
        let named_by_the_host = "4:memory:/docker/1f";
        assert_eq!(
            room(&V1, named_by_the_host, &[("", "100", 30, 0)]),
            Some(70)
        );
    }
}
