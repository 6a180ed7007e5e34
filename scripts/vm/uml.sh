# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2034,SC2154
#
# User-Mode Linux as an engine of scripts/vm/run, which has the variables. The
# kernel is an ordinary process, and runs at this machine's own speed.

EARLY_MODULES=(overlay)
HALT=poweroff

begin_command()
{
	((${#cables[@]} == 0)) || die "uml has no NICs for --cable; choose another --kernel"
	terminal=/dev/tty1
}

share()
{
	[[ -d $job/initramfs/shares ]] || mkdir -p "$job/initramfs/shares"
	realpath "$2" > "$job/initramfs/shares/$1"
}

# A guest seldom uses half of its memory. A container's /dev/shm has 64 MB, and noexec.
shm_will_do()
{
	local room options

	read -r room options < <(findmnt -nbo AVAIL,OPTIONS -T /dev/shm | tail -n 1)
	[[ ,$options, != *,noexec,* ]] && ((room >= $(numfmt --from=iec "${memory^^}") / 2))
}

# The kernel and its programs take turns, at each system call. Waking another CPU
# for that can double a run's time. So stay on one, if there is one that no other
# guest has: this one first, as the scheduler knows where there is room.
claim_cpu()
{
	local allowed here range cpu claim
	local -a cpus=() stat

	read -ra stat < /proc/self/stat
	here=${stat[38]}
	allowed=$(taskset -pc $$)
	allowed=${allowed##* }
	for range in ${allowed//,/ }; do
		for ((cpu = ${range%-*}; cpu <= ${range#*-}; cpu++)); do
			cpus+=("$cpu")
		done
	done
	for cpu in "$here" "${cpus[@]}"; do
		exec {claim}< "/sys/devices/system/cpu/cpu$cpu" || return 0
		if flock -n "$claim"; then
			command=(taskset -c "$cpu" "${command[@]}")
			return
		fi
		exec {claim}<&-
	done 2> /dev/null
}

# The kernel's log goes to descriptor 3. Its memory is an unlinked file, in
# $TMPDIR or else /dev/shm.
finish_command()
{
	local -a words
	local keyboard=${interactive:+fd:0}

	read -ra words <<< "$cmdline"
	command=("$kernel/vmlinuz" "mem=$memory" "initrd=$job/initrd" "uml_dir=$job" "umid=uml"
		 con=null 'con0=null,fd:3' "con1=${keyboard:-null},fd:1" quiet "${words[@]}")
	claim_cpu
	shm_will_do || command=(env TMPDIR="$job" "${command[@]}")
	# Or each namespace would get its own view of each RDMA device in sysfs,
	# and each device half a megabyte of queues for management datagrams.
	command+=(ib_core.netns_mode=0 ib_core.{send,recv}_queue_size=64)
	[[ ! $counted ]] || command+=(time-travel=inf-cpu time-travel-start=0)
}
