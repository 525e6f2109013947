// loop-guard MARK SPARED_GROUP SCRATCH_FOLDER: tidies up after a `process_family` whose owner was
// killed. Standard input gives the id of each command as it starts, and ends with the owner.

#include <csignal>
#include <cstdlib>
#include <filesystem>

#include <sys/socket.h>

#include "os/process_family.hpp"

int main(int count, char** words) {
  if (count != 4) return EXIT_FAILURE;
  sigset_t all;
  sigfillset(&all);
  sigprocmask(SIG_BLOCK, &all, nullptr);
  pid_t command = 0;
  while (recv(STDIN_FILENO, &command, sizeof command, MSG_WAITALL) > 0) continue;
  pxcmp::stop_family(words[1], command, std::atoi(words[2]));
  std::error_code ignored;
  if (*words[3] != '\0') std::filesystem::remove_all(words[3], ignored);
  return EXIT_SUCCESS;
}
