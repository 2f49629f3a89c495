# The replies to the queries of `cairn pull`, in the form that fuzz/targets/pull.c describes.

part() { text "PART$1" 5; }
id_of() { text 'id of #' 7 && numbers 1 "$1"; }

# row_strings TEXT...
row_strings() {
	local string
	for string; do numbers 1 ${#string} && text "$string" ${#string}; done
}

string_array() { numbers 1 $# && row_strings "$@"; }

# number_array BYTES VALUE...
number_array() { numbers 1 $(($# - 1)) && numbers "$@"; }

# overview_group SCALE HOST COUNT WEIGHT
overview_group() {
	row_strings cpu-clock ns && numbers 1 "$1" && numbers 4 1 && numbers 8 1000 99 && numbers 1 1
	string_array host arch && string_array "$2" x86_64 && string_array 'a warning' && number_array 8 1 0 0 5 6 0 7
	numbers 4 1700000000 1700000060 && numbers 8 1 "$3" "$4" 0x4059000000000000
}

pull_replies() {
	part f && numbers 1 1 && row_strings /program 0123abcd && numbers 1 0 0 && row_strings ''
	numbers 8 0x1010 && numbers 4 1 && string_array 'app::work()' '' && string_array _ZN3app4workEv inner
	string_array a.c a.h && string_array a.c a.h && number_array 4 1 2 && number_array 4 3 4 && number_array 4 0 0
	number_array 8 0x1000 0 && number_array 8 0x1100 0

	part f && numbers 1 0 && row_strings '' '' && numbers 1 0 0 && row_strings ''
	numbers 8 0 && numbers 4 0 && string_array '' && string_array begin && string_array '' && string_array ''
	number_array 4 0 && number_array 4 0 && number_array 4 0 && number_array 8 0 && number_array 8 0

	part s && numbers 1 2 && id_of 1 && id_of 0
	part s && numbers 1 1 && id_of 1

	part c && row_strings cpu-clock ns && numbers 1 0 1 "${HAS_PROCESS:-1}"
	row_strings loop app && numbers 1 1 0
	string_array route bytes && string_array /home '' && string_array '' B && number_array 1 0 1 && number_array 8 0 9
	part c && row_strings cpu-clock ns && numbers 1 1 0 0 && row_strings '' '' && numbers 1 0 0 0 0 0 0 0

	part P && number_array 8 11 && number_array 8 12
	part O && overview_group 0 one 3 70 && overview_group 1 two 2 30
	part S && id_of 2 && id_of 4 && numbers 8 3 70 && id_of 3 && id_of 5 && numbers 8 2 30
}
