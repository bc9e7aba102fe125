# A message was moved, copied or uploaded into a folder. The lists of names are generated.
require ["vnd.dovecot.pipe", "vnd.dovecot.imapsieve", "imapsieve", "copy", "environment", "regex",
  "special-use", "variables"];

if environment :matches "imap.mailbox" "*" { set "to" "${1}"; }
if string :regex "${to}" "^(INBOX[./])?(.*)" { set "to_name" "${2}"; }
if string :regex "${to_name}" "^[^./]*" { set "outermost" "${0}"; }
if string :regex "${to_name}" "[^./]*$" { set "innermost" "${0}"; }

# An upload has no source, and Dovecot crashes if asked for it.
if environment :is "imap.cause" "COPY" {
  if environment :matches "vnd.dovecot.mailbox-from" "*" { set "from" "${1}"; }
  if string :regex "${from}" "^(INBOX[./])?(.*)" { set "from_name" "${2}"; }
}

if anyof (
  specialuse_exists "${to}" "\\Junk",
  string :comparator "i;ascii-casemap" :is "${to_name}" [ # junk
  "spam", "junk", "junk mail", "junk email", "junk e-mail", "junk-e-mail", "bulk", "bulk mail",
  "bulk email", "spam mail", "spambox", "스팸", "스팸함", "스팸 메일", "스팸메일", "스팸 편지함", "스팸편지함", "스팸 메일함",
  "스팸메일함", "정크", "정크 메일", "정크메일", "정크 메일함", "정크메일함", "정크 편지함", "정크편지함", "迷惑メール", "迷惑メールフォルダ",
  "垃圾邮件", "垃圾郵件", "垃圾箱", "垃圾邮件箱", "垃圾信件匣", "spamverdacht", "unerwÜnscht", "unerwünscht",
  "courrier indÉsirable", "courrier indésirable", "courriers indÉsirables",
  "courriers indésirables", "indÉsirable", "indésirable", "indÉsirables", "indésirables",
  "ÉlÉments indÉsirables", "Éléments indésirables", "éléments indésirables", "pourriel",
  "pourriels", "correo no deseado", "no deseado", "correo basura", "correu brossa",
  "lixo eletrÔnico", "lixo eletrônico", "lixo eletrÓnico", "lixo eletrónico", "lixo electrÓnico",
  "lixo electrónico", "e-mail de lixo", "posta indesiderata", "indesiderata", "ongewenste e-mail",
  "ongewenst", "СПАМ", "Спам", "спам", "НЕЖЕЛАТЕЛЬНАЯ ПОЧТА", "Нежелательная Почта",
  "Нежелательная почта", "нежелательная почта", "НЕЖЕЛАТЕЛЬНЫЕ", "Нежелательные", "нежелательные",
  "НЕБАЖАНА ПОШТА", "Небажана Пошта", "Небажана пошта", "небажана пошта", "НЕЖЕЛАНА ПОЩА",
  "Нежелана Поща", "Нежелана поща", "нежелана поща", "wiadomoŚci-Śmieci", "wiadomości-Śmieci",
  "wiadomości-śmieci", "niechciane", "nevyŽÁdanÁ poŠta", "nevyžádaná pošta", "nevyŽiadanÁ poŠta",
  "nevyžiadaná pošta", "levÉlszemÉt", "levélszemét", "e-mail nedorit", "neŽeljena poŠta",
  "neželjena pošta", "bezvrijedna e-poŠta", "bezvrijedna e-pošta", "neŽelena e-poŠta",
  "neželena e-pošta", "skrÄppost", "skräppost", "sØppelpost", "søppelpost", "uØnsket mail",
  "uønsket mail", "uØnsket post", "uønsket post", "uØnsket e-post", "uønsket e-post",
  "roskaposti", "rÄmpspost", "rämpspost", "gereksiz", "gereksiz e-posta", "Önemsiz e-posta",
  "önemsiz e-posta", "istenmeyen", "İstenmeyen", "ΑΝΕΠΙΘΎΜΗΤΑ", "Ανεπιθύμητα", "ανεπιθύμητα",
  "ΑΝΕΠΙΘΎΜΗΤΗ ΑΛΛΗΛΟΓΡΑΦΊΑ", "Ανεπιθύμητη Αλληλογραφία", "Ανεπιθύμητη αλληλογραφία",
  "ανεπιθύμητη αλληλογραφία", "דואר זבל", "البريد العشوائي", "بريد إلكتروني غير هام",
  "الرسائل غير المرغوب فيها", "هرزنامه", "อีเมลขยะ", "จดหมายขยะ", "thƯ rÁc", "thư rác",
  "email rÁc", "email rác", "email sampah"
]) {
  pipe :copy "spamnb" ["update", "--queue", "--spam", "-"];
  stop;
}

# To throw spam away, or to file it as old spam, is not to call it ham. Add your own folders' names.
if anyof (
  specialuse_exists "${to}" "\\Trash",
  specialuse_exists "${to}" "\\Sent",
  specialuse_exists "${to}" "\\Drafts",
  string :comparator "i;ascii-casemap" :contains "${to}"
    ["Trash", "Deleted", "Junk", "Spam", "휴지통", "지운", "스팸", "정크"],
  string :comparator "i;ascii-casemap" :is ["${outermost}", "${innermost}"] [ # junk trash sent draft
  "spam", "junk", "junk mail", "junk email", "junk e-mail", "junk-e-mail", "bulk", "bulk mail",
  "bulk email", "spam mail", "spambox", "스팸", "스팸함", "스팸 메일", "스팸메일", "스팸 편지함", "스팸편지함", "스팸 메일함",
  "스팸메일함", "정크", "정크 메일", "정크메일", "정크 메일함", "정크메일함", "정크 편지함", "정크편지함", "迷惑メール", "迷惑メールフォルダ",
  "垃圾邮件", "垃圾郵件", "垃圾箱", "垃圾邮件箱", "垃圾信件匣", "spamverdacht", "unerwÜnscht", "unerwünscht",
  "courrier indÉsirable", "courrier indésirable", "courriers indÉsirables",
  "courriers indésirables", "indÉsirable", "indésirable", "indÉsirables", "indésirables",
  "ÉlÉments indÉsirables", "Éléments indésirables", "éléments indésirables", "pourriel",
  "pourriels", "correo no deseado", "no deseado", "correo basura", "correu brossa",
  "lixo eletrÔnico", "lixo eletrônico", "lixo eletrÓnico", "lixo eletrónico", "lixo electrÓnico",
  "lixo electrónico", "e-mail de lixo", "posta indesiderata", "indesiderata", "ongewenste e-mail",
  "ongewenst", "СПАМ", "Спам", "спам", "НЕЖЕЛАТЕЛЬНАЯ ПОЧТА", "Нежелательная Почта",
  "Нежелательная почта", "нежелательная почта", "НЕЖЕЛАТЕЛЬНЫЕ", "Нежелательные", "нежелательные",
  "НЕБАЖАНА ПОШТА", "Небажана Пошта", "Небажана пошта", "небажана пошта", "НЕЖЕЛАНА ПОЩА",
  "Нежелана Поща", "Нежелана поща", "нежелана поща", "wiadomoŚci-Śmieci", "wiadomości-Śmieci",
  "wiadomości-śmieci", "niechciane", "nevyŽÁdanÁ poŠta", "nevyžádaná pošta", "nevyŽiadanÁ poŠta",
  "nevyžiadaná pošta", "levÉlszemÉt", "levélszemét", "e-mail nedorit", "neŽeljena poŠta",
  "neželjena pošta", "bezvrijedna e-poŠta", "bezvrijedna e-pošta", "neŽelena e-poŠta",
  "neželena e-pošta", "skrÄppost", "skräppost", "sØppelpost", "søppelpost", "uØnsket mail",
  "uønsket mail", "uØnsket post", "uønsket post", "uØnsket e-post", "uønsket e-post",
  "roskaposti", "rÄmpspost", "rämpspost", "gereksiz", "gereksiz e-posta", "Önemsiz e-posta",
  "önemsiz e-posta", "istenmeyen", "İstenmeyen", "ΑΝΕΠΙΘΎΜΗΤΑ", "Ανεπιθύμητα", "ανεπιθύμητα",
  "ΑΝΕΠΙΘΎΜΗΤΗ ΑΛΛΗΛΟΓΡΑΦΊΑ", "Ανεπιθύμητη Αλληλογραφία", "Ανεπιθύμητη αλληλογραφία",
  "ανεπιθύμητη αλληλογραφία", "דואר זבל", "البريد العشوائي", "بريد إلكتروني غير هام",
  "الرسائل غير المرغوب فيها", "هرزنامه", "อีเมลขยะ", "จดหมายขยะ", "thƯ rÁc", "thư rác",
  "email rÁc", "email rác", "email sampah", "trash", "bin", "deleted", "deleted items",
  "deleted messages", "deleted mail", "recycle bin", "wastebasket", "휴지통", "지운 편지함", "지운편지함",
  "지운 메일함", "지운메일함", "삭제된 항목", "삭제된항목", "삭제된 메시지", "삭제된메시지", "ゴミ箱", "ごみ箱", "削除済み", "削除済みアイテム",
  "已删除", "已删除邮件", "已删除项目", "废件箱", "废纸篓", "回收站", "垃圾桶", "刪除的郵件", "已刪除", "已刪除的郵件", "papierkorb",
  "gelÖscht", "gelöscht", "gelÖschte elemente", "gelöschte elemente", "gelÖschte objekte",
  "gelöschte objekte", "corbeille", "ÉlÉments supprimÉs", "Éléments supprimés",
  "éléments supprimés", "messages supprimÉs", "messages supprimés", "papelera", "eliminados",
  "elementos eliminados", "paperera", "elements suprimits", "lixeira", "lixo", "itens excluÍdos",
  "itens excluídos", "itens eliminados", "cestino", "posta eliminata", "elementi eliminati",
  "prullenbak", "prullenmand", "verwijderde items", "КОРЗИНА", "Корзина", "корзина", "УДАЛЕННЫЕ",
  "Удаленные", "удаленные", "УДАЛЁННЫЕ", "Удалённые", "удалённые", "КОШИК", "Кошик", "кошик",
  "ВИДАЛЕНІ", "Видалені", "видалені", "КОШЧЕ", "Кошче", "кошче", "ИЗТРИТИ", "Изтрити", "изтрити",
  "kosz", "elementy usuniĘte", "elementy usunięte", "koŠ", "koš", "odstranĚnÁ poŠta",
  "odstraněná pošta", "kÔŠ", "kôš", "odstrÁnenÉ poloŽky", "odstránené položky", "kuka",
  "tÖrÖlt elemek", "törölt elemek", "coȘ de gunoi", "coș de gunoi", "elemente Șterse",
  "elemente șterse", "smeĆe", "smeće", "izbrisane stavke", "izbrisano", "papperskorg",
  "papperskorgen", "borttaget", "borttagna objekt", "papirkurv", "slettet post",
  "slettede elementer", "roskakori", "poistetut", "prÜgikast", "prügikast", "kustutatud", "ÇÖp",
  "Çöp", "çöp", "ÇÖp kutusu", "Çöp kutusu", "çöp kutusu", "silinmiŞ ÖĞeler", "silinmiş Öğeler",
  "silinmiş öğeler", "ΚΆΔΟΣ", "Κάδος", "κάδος", "ΚΆΔΟΣ ΑΠΟΡΡΙΜΜΆΤΩΝ", "Κάδος Απορριμμάτων",
  "Κάδος απορριμμάτων", "κάδος απορριμμάτων", "ΔΙΑΓΡΑΜΜΈΝΑ", "Διαγραμμένα", "διαγραμμένα", "אשפה",
  "פריטים שנמחקו", "المهملات", "العناصر المحذوفة", "حذف شده", "ถังขยะ", "รายการที่ถูกลบ",
  "thÙng rÁc", "thùng rác", "mỤc ĐÃ xÓa", "mục Đã xóa", "mục đã xóa", "sampah", "item terhapus",
  "sent", "sent mail", "sent-mail", "sent items", "sent messages", "outbox", "unsent messages",
  "보낸 편지함", "보낸편지함", "보낸 메일함", "보낸메일함", "보낼 편지함", "보낼편지함", "보낸 메시지", "보낸메시지", "送信済み", "送信済みメール",
  "送信済みアイテム", "送信済みトレイ", "送信トレイ", "已发送", "已发邮件", "已发送邮件", "发件箱", "寄件備份", "寄件匣", "已傳送", "gesendet",
  "gesendete elemente", "gesendete objekte", "postausgang", "envoyÉ", "envoyé", "envoyÉs",
  "envoyés", "messages envoyÉs", "messages envoyés", "ÉlÉments envoyÉs", "Éléments envoyés",
  "éléments envoyés", "boÎte d'envoi", "boîte d'envoi", "enviado", "enviados", "enviadas",
  "elementos enviados", "bandeja de salida", "elements enviats", "itens enviados",
  "caixa de saÍda", "caixa de saída", "inviati", "inviata", "posta inviata", "posta in uscita",
  "verzonden", "verzonden items", "postvak uit", "ОТПРАВЛЕННЫЕ", "Отправленные", "отправленные",
  "ИСХОДЯЩИЕ", "Исходящие", "исходящие", "НАДІСЛАНІ", "Надіслані", "надіслані", "ИЗПРАТЕНИ",
  "Изпратени", "изпратени", "wysŁane", "wysłane", "elementy wysŁane", "elementy wysłane",
  "odeslanÉ", "odeslané", "odeslanÁ poŠta", "odeslaná pošta", "odoslanÉ", "odoslané",
  "odoslanÁ poŠta", "odoslaná pošta", "elkÜldÖtt", "elküldött", "elkÜldÖtt elemek",
  "elküldött elemek", "trimise", "elemente trimise", "poslano", "poslane stavke", "skickat",
  "skickade objekt", "sendt", "sendt post", "sendte elementer", "lÄhetetyt", "lähetetyt",
  "saadetud", "gÖnderilenler", "gönderilenler", "gÖnderilmiŞ ÖĞeler", "gönderilmiş Öğeler",
  "gönderilmiş öğeler", "gÖnderilmiŞ postalar", "gönderilmiş postalar", "ΑΠΕΣΤΑΛΜΈΝΑ",
  "Απεσταλμένα", "απεσταλμένα", "נשלח", "פריטים שנשלחו", "البريد المرسل", "العناصر المرسلة",
  "ส่งแล้ว", "รายการที่ถูกส่ง", "ĐÃ gỬi", "Đã gửi", "đã gửi", "thƯ ĐÃ gỬi", "thư Đã gửi",
  "thư đã gửi", "mỤc ĐÃ gỬi", "mục Đã gửi", "mục đã gửi", "terkirim", "item terkirim", "draft",
  "drafts", "templates", "임시 보관함", "임시보관함", "임시 저장함", "임시저장함", "下書き", "草稿", "草稿箱", "草稿夹", "草稿匣",
  "entwurf", "entwÜrfe", "entwürfe", "brouillon", "brouillons", "borrador", "borradores",
  "esborranys", "rascunho", "rascunhos", "bozze", "concepten", "ЧЕРНОВИКИ", "Черновики",
  "черновики", "ЧЕРНЕТКИ", "Чернетки", "чернетки", "ЧЕРНОВИ", "Чернови", "чернови", "robocze",
  "wersje robocze", "kopie robocze", "koncepty", "rozepsanÉ", "rozepsané", "piszkozatok",
  "ciorne", "schiȚe", "schițe", "skice", "osnutki", "utkast", "kladder", "kladd", "luonnokset",
  "mustandid", "taslaklar", "ΠΡΌΧΕΙΡΑ", "Πρόχειρα", "πρόχειρα", "טיוטות", "المسودات", "แบบร่าง",
  "ร่างจดหมาย", "thƯ nhÁp", "thư nháp", "bẢn thẢo", "bản thảo", "draf"
]) {
  stop;
}

# What was called spam was filed into Junk, so this shows where an uploaded message came from.
if anyof (
  header :matches "X-Spamnb-Status" "spam *",
  allof (not string :is "${from}" "", specialuse_exists "${from}" "\\Junk"),
  string :comparator "i;ascii-casemap" :is "${from_name}" [ # junk
  "spam", "junk", "junk mail", "junk email", "junk e-mail", "junk-e-mail", "bulk", "bulk mail",
  "bulk email", "spam mail", "spambox", "스팸", "스팸함", "스팸 메일", "스팸메일", "스팸 편지함", "스팸편지함", "스팸 메일함",
  "스팸메일함", "정크", "정크 메일", "정크메일", "정크 메일함", "정크메일함", "정크 편지함", "정크편지함", "迷惑メール", "迷惑メールフォルダ",
  "垃圾邮件", "垃圾郵件", "垃圾箱", "垃圾邮件箱", "垃圾信件匣", "spamverdacht", "unerwÜnscht", "unerwünscht",
  "courrier indÉsirable", "courrier indésirable", "courriers indÉsirables",
  "courriers indésirables", "indÉsirable", "indésirable", "indÉsirables", "indésirables",
  "ÉlÉments indÉsirables", "Éléments indésirables", "éléments indésirables", "pourriel",
  "pourriels", "correo no deseado", "no deseado", "correo basura", "correu brossa",
  "lixo eletrÔnico", "lixo eletrônico", "lixo eletrÓnico", "lixo eletrónico", "lixo electrÓnico",
  "lixo electrónico", "e-mail de lixo", "posta indesiderata", "indesiderata", "ongewenste e-mail",
  "ongewenst", "СПАМ", "Спам", "спам", "НЕЖЕЛАТЕЛЬНАЯ ПОЧТА", "Нежелательная Почта",
  "Нежелательная почта", "нежелательная почта", "НЕЖЕЛАТЕЛЬНЫЕ", "Нежелательные", "нежелательные",
  "НЕБАЖАНА ПОШТА", "Небажана Пошта", "Небажана пошта", "небажана пошта", "НЕЖЕЛАНА ПОЩА",
  "Нежелана Поща", "Нежелана поща", "нежелана поща", "wiadomoŚci-Śmieci", "wiadomości-Śmieci",
  "wiadomości-śmieci", "niechciane", "nevyŽÁdanÁ poŠta", "nevyžádaná pošta", "nevyŽiadanÁ poŠta",
  "nevyžiadaná pošta", "levÉlszemÉt", "levélszemét", "e-mail nedorit", "neŽeljena poŠta",
  "neželjena pošta", "bezvrijedna e-poŠta", "bezvrijedna e-pošta", "neŽelena e-poŠta",
  "neželena e-pošta", "skrÄppost", "skräppost", "sØppelpost", "søppelpost", "uØnsket mail",
  "uønsket mail", "uØnsket post", "uønsket post", "uØnsket e-post", "uønsket e-post",
  "roskaposti", "rÄmpspost", "rämpspost", "gereksiz", "gereksiz e-posta", "Önemsiz e-posta",
  "önemsiz e-posta", "istenmeyen", "İstenmeyen", "ΑΝΕΠΙΘΎΜΗΤΑ", "Ανεπιθύμητα", "ανεπιθύμητα",
  "ΑΝΕΠΙΘΎΜΗΤΗ ΑΛΛΗΛΟΓΡΑΦΊΑ", "Ανεπιθύμητη Αλληλογραφία", "Ανεπιθύμητη αλληλογραφία",
  "ανεπιθύμητη αλληλογραφία", "דואר זבל", "البريد العشوائي", "بريد إلكتروني غير هام",
  "الرسائل غير المرغوب فيها", "هرزنامه", "อีเมลขยะ", "จดหมายขยะ", "thƯ rÁc", "thư rác",
  "email rÁc", "email rác", "email sampah"
]) {
  pipe :copy "spamnb" ["update", "--queue", "--ham", "-"];
}
