<?xml version="1.0" encoding="UTF-8"?>
<!-- Invented for rehearsals. No outlet or story here is real. -->
<rss version="2.0">
<channel>
<title>Example Africa Wire</title>
<language>en</language>
<item>
  <title>Kenya: Runners Open a Hilltop Library</title>
  <link>https://example.com/africa/1</link>
  <pubDate>Wed, 01 Apr 2026 10:00:00 GMT</pubDate>
  <description><![CDATA[[Sample Gazette] Books are delivered by relay every morning.]]></description>
</item>
<item>
  <title>Ghana: Weavers Plan a Joint Show With Japan</title>
  <link>https://example.com/africa/2</link>
  <pubDate>Wed, 01 Apr 2026 00:00:00 GMT</pubDate>
  <description><![CDATA[[Example Mirror] Kente and kimono makers will share one loom for a fortnight.]]></description>
</item>
<item>
  <title>Senegal: Fishing Town Paints Its Hundredth Boat</title>
  <link>https://example.com/africa/3</link>
  <pubDate>Wed, 01 Apr 2026 07:00:00 GMT</pubDate>
  <description><![CDATA[[Placeholder Journal] The colours were chosen by a school vote.]]></description>
</item>
<item>
  <title>Zambia: Judo Club Receives Mats From Tokyo</title>
  <link>https://example.com/africa/4</link>
  <pubDate>Wed, 01 Apr 2026 06:00:00 GMT</pubDate>
  <description><![CDATA[[Sample Gazette] The sixty mats arrived by sea and rail. Classes begin next month.]]></description>
</item>
</channel>
</rss>
