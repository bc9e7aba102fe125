# On delivery: add the verdict, and file spam into Junk.
require ["vnd.dovecot.filter", "fileinto", "mailbox", "special-use"];

filter "spamnb" ["classify", "--filter"];

if header :matches "X-Spamnb-Status" "spam *" {
  fileinto :specialuse "\\Junk" :create "Junk";
}
