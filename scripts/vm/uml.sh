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

# The kernel's log goes to descriptor 3. Its memory is an unlinked file, in
# $TMPDIR or else /dev/shm.
finish_command()
{
	local -a words
	local keyboard=${interactive:+fd:0}

	read -ra words <<< "$cmdline"
	command=("$kernel/vmlinuz" "mem=$memory" "initrd=$job/initrd" "uml_dir=$job" "umid=uml"
		 con=null 'con0=null,fd:3' "con1=${keyboard:-null},fd:1" quiet "${words[@]}")
	shm_will_do || command=(env TMPDIR="$job" "${command[@]}")
	# Or each namespace would get its own view of each RDMA device in sysfs,
	# and each device half a megabyte of queues for management datagrams.
	command+=(ib_core.netns_mode=0 ib_core.{send,recv}_queue_size=64)
	[[ ! $counted ]] || command+=(time-travel=inf-cpu time-travel-start=0)
}
