# Writes the man page OUTPUT from the help of PROGRAM and its commands, so the two cannot disagree.

function(read_help variable)
  execute_process(COMMAND ${PROGRAM} ${ARGN} --help OUTPUT_VARIABLE text COMMAND_ERROR_IS_FATAL ANY)
  set(${variable} "${text}" PARENT_SCOPE)
endfunction()

function(append_section title text)
  string(REPLACE "\\" "\\e" text "${text}")
  string(REGEX REPLACE "\n([.'])" "\n\\\\&\\1" text "${text}")
  string(REGEX REPLACE "\nUsage: +(pxcmp[^\n]*(\n +pxcmp[^\n]*)*)" "\n.nf\n\\1\n.fi" text "${text}")
  string(REGEX REPLACE "\n +pxcmp " "\npxcmp " text "${text}")
  string(REGEX REPLACE "\n([A-Z][^\n]*):\n  " "\n.SS \\1\n  " text "${text}")
  # An option or a command, then its description on the same line or the next.
  string(REGEX REPLACE "\n  (-[^ \n]+( [^ \n]+)?|[a-z]+)(  +|\n +)" "\n.TP\n.B \\1\n" text "${text}")
  string(REGEX REPLACE "\n\n+(\\.SS)" "\n\\1" text "${text}")
  string(REGEX REPLACE "\n\n+" "\n.PP\n" text "${text}")
  string(REPLACE "-" "\\-" text "${text}")
  file(APPEND ${OUTPUT} ".SH ${title}\n${text}")
endfunction()

file(WRITE ${OUTPUT} ".TH PXCMP 1 \"\" \"pxcmp ${VERSION}\"\n.SH NAME\npxcmp \\- cmp for pixels\n")
read_help(help)
append_section(DESCRIPTION "${help}")

string(REGEX MATCH "\nCommands[^\n]*(\n  [^\n]*)+" commands "${help}")
string(REGEX MATCHALL "\n  [a-z]+" commands "${commands}")
foreach(command IN LISTS commands)
  string(STRIP "${command}" command)
  read_help(help ${command})
  string(TOUPPER "pxcmp ${command}" title)
  append_section("${title}" "${help}")
endforeach()
file(APPEND ${OUTPUT} ".SH SEE ALSO\ncmp(1), and the manual in share/doc/pxcmp.\n")
